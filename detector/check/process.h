// The ways in which a checked process starts, forks and ends.
#pragma once

#include <string>

namespace spawnsan {

/// Comes before the checker is made.
void prepareProcess();

/// Keeps the races found so far. With none, the verdict is `incomplete`.
[[noreturn]] void stopProcess(const std::string &reason);

/// Makes a program that crashes after a race print its summary and exit as a racy one does.
void failOnFatalSignals();

/// Ends the process and its report.
[[noreturn]] void haltAtRace();

} // namespace spawnsan
