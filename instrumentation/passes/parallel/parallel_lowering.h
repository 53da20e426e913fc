// Lowers spawns and syncs for the work-stealing scheduler.
#pragma once

#include "instrumentation/passes/outline/outlining.h"

namespace spawnsan {

void lowerInParallel(const Outlined &outlined);

} // namespace spawnsan
