#include "detector/report/suppressions.h"

#include "detector/report/paths.h"

#include <algorithm>
#include <array>
#include <fnmatch.h>

namespace spawnsan::report {
namespace {

constexpr std::array kOtherKinds{"mutex", "thread", "signal", "deadlock", "called_from_lib"};

} // namespace

bool matchesPattern(std::string_view pattern, std::string_view text) {
  const bool fromStart = pattern.starts_with('^');
  if (fromStart) pattern.remove_prefix(1);
  const bool toEnd = pattern.ends_with('$');
  if (toEnd) pattern.remove_suffix(1);
  std::string glob = fromStart ? "" : "*";
  for (const char character : pattern) {
    if (character == '?' || character == '[' || character == '\\') glob += '\\';
    glob += character;
  }
  if (!toEnd) glob += '*';
  return !text.empty() && fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
}

bool Rule::matches(const Frame &frame) const {
  if (matchesPattern(pattern, frame.function)) return true;
  const std::filesystem::path given = frame.position.file;
  if (pattern.find('/') != std::string::npos)
    return matchesPattern(pattern, given.string()) ||
           matchesPattern(pattern, pathOf(frame.position).lexically_normal().string());
  // `race:tree` must not excuse every race in a checkout that happens to be under /home/tree.
  return matchesPattern(pattern, given.filename().string()) ||
         (given.is_relative() && matchesPattern(pattern, given.string()));
}

bool Rule::matches(const LinkedNames &names) const {
  // `race:tree` must not excuse every race of a program that is called tree.
  return matchesPattern(pattern, names.signature) ||
         (pattern.find(".so") != std::string::npos && matchesPattern(pattern, names.binary));
}

bool Rule::matches(const Object &object) const {
  return !isTopOnly && object.storage == Storage::Global && matchesPattern(pattern, object.name);
}

std::vector<Rule> readRules(const std::string &path, const FileCopies &copies) {
  std::vector<Rule> rules;
  for (const ListEntry &entry : readListFile(path, copies)) {
    const std::string_view text = entry.text;
    const std::size_t colon = text.find(':');
    const std::string_view kind = trimmed(text.substr(0, colon));
    const bool isOurs = kind == "race" || kind == "race_top";
    if (colon == std::string_view::npos || !(isOurs || std::ranges::count(kOtherKinds, kind) != 0))
      entry.reject("expected 'race:PATTERN' or 'race_top:PATTERN', not '" + entry.text + '\'');
    const std::string_view pattern = trimmed(text.substr(colon + 1));
    if (pattern.empty())
      entry.reject("'" + entry.text + "' needs the name of a function, a file or a global");
    if (isOurs) rules.push_back({std::string(pattern), kind == "race_top"});
  }
  return rules;
}

} // namespace spawnsan::report
