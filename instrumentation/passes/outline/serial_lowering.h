// Lowers spawns and syncs for the modes that run each child at once, on one thread.
#pragma once

#include "instrumentation/passes/outline/outlining.h"
#include "instrumentation/passes/pipeline.h"

namespace spawnsan {

void lowerSerially(const Outlined &outlined, Mode mode);

} // namespace spawnsan
