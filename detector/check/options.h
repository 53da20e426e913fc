// What `spawnsan check` and SPAWNSAN_OPTIONS ask for.
#pragma once

#include "detector/report/baseline.h"
#include "detector/report/suppressions.h"

namespace spawnsan {

struct Options {
  bool strict = false;
  bool verbose = false;
  bool halts = false;          ///< At the first race.
  bool traps = false;          ///< Into the debugger, at each race.
  bool findsEveryPair = false; ///< Of lines that race on a byte, as a baseline must list them.
  std::vector<report::Rule> rules;
  std::vector<std::string> trusted; ///< The patterns of the `called_from_lib:` rules.
  report::Baseline baseline;
};

/// The command's encoded settings, and on top of them this process's variable. Throws std::runtime_error.
Options chooseOptions(std::string_view fromCommand);

} // namespace spawnsan
