// Hears of the parallel work that prebuilt code starts: on oneTBB, whose entry points it stands in front of,
// or on SpawnSan's OpenMP runtime.
#pragma once

namespace spawnsan {

/// The definition that this library's hides from the code at `user`, or null.
const void *realScheduler(const char *symbol, const void *user);

} // namespace spawnsan
