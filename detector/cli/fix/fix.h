// `spawnsan fix`: prints a patch that has been tried.
#pragma once

#include "detector/cli/running/arguments.h"
#include "detector/witness/schedule_file.h"

namespace spawnsan::cli {

struct FixOptions {
  witness::Subject subject;
  std::optional<std::string> buildCommand; ///< For a shell.
  std::optional<std::string> sourceRoot;
  Arguments suppressionFiles;
  bool applies = false;
};

/// Returns the exit status. Throws std::runtime_error.
int fix(const FixOptions &options);

} // namespace spawnsan::cli
