#include "detector/cli/print_flags.h"

#include "detector/cli/running/driver.h"
#include "detector/cli/shell_quoting.h"

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace spawnsan::cli {
namespace {

bool isPlainToShell(unsigned char character) {
  return std::isalnum(character) || character >= 0x80 ||
         std::string_view("+,-./:=@_").find(character) != std::string_view::npos;
}

/// Quotes only where it must, because `$(spawnsan flags)` does not remove quotes.
std::string shellWord(const std::string &word) {
  return std::ranges::all_of(word, isPlainToShell) ? word : quotedForShell(word);
}

} // namespace

void printFlags(const FlagsOptions &options) {
  const Arguments mode{"-fspawnsan=" + options.mode};
  Arguments flags;
  if (options.compile || !options.link) append(flags, askDriver("compile-flags", mode));
  if (options.link || !options.compile) append(flags, askDriver("link-flags", mode));
  std::string line;
  for (const std::string &flag : flags) line += (line.empty() ? "" : " ") + shellWord(flag);
  std::puts(line.c_str());
}

} // namespace spawnsan::cli
