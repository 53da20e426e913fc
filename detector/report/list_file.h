// Files that people keep by hand, with one entry a line: suppressions and baselines.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace spawnsan::report {

struct ListEntry {
  std::string text;  ///< Without its comment, and with no space at either end.
  std::string place; ///< `file:line`

  /// Throws std::runtime_error, naming the line.
  [[noreturn]] void reject(const std::string &reason) const;
};

/// The bytes of files, by path, for a process that may be unable to read them itself.
using FileCopies = std::map<std::string, std::string>;

/// Leaves out blank lines, and comments from a `#` that starts a word. Throws std::runtime_error.
std::vector<ListEntry> readListFile(const std::string &path, const FileCopies &copies = {});

std::string_view trimmed(std::string_view text);

} // namespace spawnsan::report
