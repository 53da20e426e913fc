// The words of SPAWNSAN_OPTIONS and the files that they name, as `spawnsan check` hands them to its
// processes.
#pragma once

#include "detector/report/list_file.h"

namespace spawnsan::report {

inline constexpr const char *kOptionsVariable = "SPAWNSAN_OPTIONS";

struct Settings {
  std::vector<std::string> words; ///< Without quotes. A later one overrides an earlier one.
  FileCopies files;

  /// Adds the words of the variable. Throws std::runtime_error.
  void addEnvironment();
  /// Leaves out a file that cannot be read here, since a process may find it from its own directory.
  void copyFiles();
};

std::string encodeSettings(const Settings &settings);
/// Empty text stands for no settings. Throws std::runtime_error.
Settings decodeSettings(std::string_view text);

} // namespace spawnsan::report
