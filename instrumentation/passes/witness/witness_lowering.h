// Witness mode is check mode, with continuations that can be stolen. Either the detector or the scheduler is
// at work in a run, so each gets its own half of every region: see runtime/abi/witness.h.
#pragma once

#include "instrumentation/passes/outline/outlining.h"

namespace spawnsan {

/// Comes before the lowering for check mode, and leaves the markers to it.
void addSchedulerSyncs(const Outlined &outlined);

/// Comes after the functions are marked, so that a child's end follows the deaths of its locals.
void addSchedulerSpawns(const Outlined &outlined);

} // namespace spawnsan
