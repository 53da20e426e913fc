// What SPAWNSAN_OPTIONS asks for.
#pragma once

#include "detector/report/baseline.h"
#include "detector/report/suppressions.h"

namespace spawnsan {

struct Options {
  bool strict = false;
  bool verbose = false;
  bool halts = false; ///< At the first race.
  bool traps = false; ///< Into the debugger, at each race.
  std::vector<report::Rule> rules;
  report::Baseline baseline;
};

/// Reads the files that the words name. Throws std::runtime_error.
Options parseOptions(std::string_view words);

} // namespace spawnsan
