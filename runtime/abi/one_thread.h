// How `spawnsan fix` gets the output that a checked OpenMP program has on one thread.
#pragma once

namespace spawnsan {

/// While this environment variable is set, each team has one member, and the run is incomplete.
inline constexpr const char *kOneThreadVariable = "SPAWNSAN_ONE_THREAD";

} // namespace spawnsan
