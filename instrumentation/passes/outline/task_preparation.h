// Turns the frontend's markers into a form that can be outlined.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Function.h>

namespace spawnsan {

/// Afterwards a region is a SyncRegion in the frame, a spawned call follows a DetachHere, the compiler's own
/// scalars are in registers, and each DetachHere, TaskEnd and TaskUnwind starts a block.
void prepareTasks(llvm::Function &function, const SourceFacts &facts);

} // namespace spawnsan
