// Runs a command, and gathers what every profiled process under it measured.
#pragma once

#include "detector/cli/running/arguments.h"
#include "detector/span/profile.h"

namespace spawnsan::cli {

struct ProfiledRun {
  span::Profile profile; ///< Its notes say why the status is not zero.
  bool isMeasured = false;
  int status = 0; ///< The command's own, or kExitIncomplete.
};

ProfiledRun runProfiled(const Arguments &command);

} // namespace spawnsan::cli
