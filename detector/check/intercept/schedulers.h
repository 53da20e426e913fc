// Stands in front of the entry points at which prebuilt code starts parallel work on libomp, libgomp or
// oneTBB. Checked OpenMP code calls SpawnSan's own runtime, under other names.
#pragma once

namespace spawnsan {

/// The definition that this library's hides from the code at `user`, or null.
const void *realScheduler(const char *symbol, const void *user);

} // namespace spawnsan
