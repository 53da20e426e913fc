#include "detector/report/terminal.h"

#include "detector/report/encoding.h"

#include <array>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <unistd.h>

namespace spawnsan::report {
namespace {

/// Negative for a control character. The checked program's own locale is neither used nor changed.
int columnsOf(char32_t code) {
  static auto *const kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto *const previous = uselocale(kUnicode);
  const int columns = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return columns;
}

bool reordersText(char32_t code) {
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

const char *escapeFor(Style style) {
  switch (style) {
  case Style::Strong:
    return "\033[1m";
  case Style::Error:
    return "\033[1;31m";
  case Style::Warning:
    return "\033[1;35m";
  case Style::Note:
    return "\033[1;36m";
  case Style::Good:
    return "\033[1;32m";
  }
  __builtin_unreachable();
}

std::string_view environmentValue(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

} // namespace

Glyph glyphFor(char32_t code) {
  if (code >= ' ' && code <= '~') return {{static_cast<char>(code)}, 1};
  if (const int columns = columnsOf(code); columns >= 0 && code != 0 && !reordersText(code))
    return {encodeUtf8({&code, 1}), static_cast<std::size_t>(columns)};
  std::array<char, 16> name{};
  const int length = std::snprintf(name.data(), name.size(), "<U+%04X>", static_cast<unsigned>(code));
  return {name.data(), static_cast<std::size_t>(length)};
}

std::string printable(std::string_view bytes) {
  std::string text;
  for (const char32_t code : charactersOf(bytes)) text += glyphFor(code).text;
  return text;
}

std::string styled(const std::string &text, Style style, bool colour) {
  return colour ? escapeFor(style) + text + "\033[0m" : text;
}

bool wantsColour(int fd) {
  return isatty(fd) && environmentValue("NO_COLOR").empty() && environmentValue("TERM") != "dumb";
}

} // namespace spawnsan::report
