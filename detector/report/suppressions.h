// Rules that excuse races, in ThreadSanitizer's file format.
#pragma once

#include "detector/report/list_file.h"
#include "detector/report/model.h"

#include <string_view>

namespace spawnsan::report {

/// A frame's names as ThreadSanitizer has them.
struct LinkedNames {
  std::string signature; ///< Of a C++ function, with its parameters.
  std::string binary;
};

struct Rule {
  std::string pattern;
  bool isTopOnly = false; ///< `race_top:`, which looks at the access and not at its callers.

  [[nodiscard]] std::string text() const { return (isTopOnly ? "race_top:" : "race:") + pattern; }
  /// By the name of its function or of its file.
  [[nodiscard]] bool matches(const Frame &frame) const;
  [[nodiscard]] bool matches(const LinkedNames &names) const;
  /// By its name, if it is a global.
  [[nodiscard]] bool matches(const Object &object) const;
};

/// Whether the pattern occurs in the text. `*` stands for anything, `^` for the start and `$` for the end.
bool matchesPattern(std::string_view pattern, std::string_view text);

/// Skips ThreadSanitizer's rules for other kinds of report. Throws std::runtime_error.
std::vector<Rule> readRules(const std::string &path, const FileCopies &copies = {});

} // namespace spawnsan::report
