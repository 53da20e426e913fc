// Runs another program, with this one's streams and environment.
#pragma once

#include "detector/cli/running/arguments.h"

#include <chrono>
#include <functional>
#include <optional>

namespace spawnsan::cli {

struct Ending {
  int status; ///< As a shell gives it: 128 + N for signal N.
  int signal; ///< Zero if the program exited.
  bool wasInterrupted = false;
  bool timedOut = false;
  bool leftProcessesRunning = false;
  /// One of those that has processes of its own, as a script in the background does. Empty if none has.
  std::string launcherLeftRunning{};
};

/// Why the run proves nothing, or else an empty string.
std::string describeFailure(const Ending &ending);
/// The same for what the command may still start.
std::string describeLauncher(const Ending &ending);

/// Waits for the program. A signal that asks this process to stop goes to the program instead, so that what
/// it found until then is still reported. Throws std::system_error if it cannot be started.
Ending runProcess(Arguments command);

using Seconds = std::chrono::duration<double>;

/// The same for a command with processes of its own. A signal or the timeout stops them all, by force if need
/// be, and any that outlive the command get a moment to finish. `onTick` is given the time so far.
Ending superviseProcess(
    Arguments command, std::optional<Seconds> timeout = std::nullopt,
    const std::function<void(Seconds)> &onTick = [](Seconds) {});

} // namespace spawnsan::cli
