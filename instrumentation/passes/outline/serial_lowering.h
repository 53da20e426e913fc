// Lowers spawns and syncs for the modes that run each child at once, on one thread.
#pragma once

#include "instrumentation/passes/outline/outlining.h"

namespace spawnsan {

/// Whether the detector hears of spawns and syncs.
enum class SpawnHooks : bool { Omitted, Called };

void lowerSerially(const Outlined &outlined, SpawnHooks hooks);

} // namespace spawnsan
