// The ways in which a checked process starts, forks and ends.
#pragma once

#include "detector/check/options.h"

#include <functional>
#include <string>

namespace spawnsan {

/// Comes before the checker is made. Ends the process if its options are wrong.
Options prepareProcess();

/// For a call such as exec, which ends this program without its exit handlers unless it fails.
int mayEndProgram(const std::function<int()> &call);

/// Keeps the races found so far. With none, the verdict is `incomplete`.
[[noreturn]] void stopProcess(const std::string &reason);

/// Makes a program that crashes after a race print its summary and exit as a racy one does.
void failOnFatalSignals();

/// Ends the process and its report.
[[noreturn]] void haltAtRace();

} // namespace spawnsan
