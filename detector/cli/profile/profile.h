// `spawnsan profile`: build if need be, run, and report work and span.
#pragma once

#include "detector/cli/running/arguments.h"

#include <optional>

namespace spawnsan::cli {

struct ProfileOptions {
  Arguments sources;     ///< Files and compiler flags. If there are none, `afterDashes` is a command.
  Arguments afterDashes; ///< Otherwise it holds the program's arguments.
  std::optional<std::string> jsonFile;
  std::optional<std::string> csvFile;
  std::optional<std::string> htmlFile;
  std::optional<std::string> dagFile;
  std::optional<std::string> sizes; ///< Of a sweep.
  bool marksRaces = false;
  std::string region;
  double minParallelism = 0;
};

/// Returns the exit status. Throws std::runtime_error if the run cannot be made or a report not saved.
int profile(const ProfileOptions &options);

} // namespace spawnsan::cli
