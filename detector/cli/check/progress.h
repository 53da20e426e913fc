// Tells someone at a terminal how a long run is going.
#pragma once

#include "detector/cli/check/journals.h"
#include "detector/cli/running/process.h"

namespace spawnsan::cli {

/// Prints whole lines, and ever fewer of them, since the program writes to the same terminal.
class Progress {
public:
  explicit Progress(Journals &journals) : journals_(journals) {}

  void operator()(Seconds elapsed);

private:
  Journals &journals_;
  Seconds next_{2};
};

} // namespace spawnsan::cli
