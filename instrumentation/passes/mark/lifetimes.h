// Marks where the life of each local begins and ends.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Function.h>

namespace spawnsan {

/// For the locals of blocks. Comes before outlining, which moves a local to the task in which it is born.
void markBlockLifetimes(llvm::Function &function, const SourceFacts &facts);

/// For the rest: parameters, temporaries, variable-length arrays and alloca.
void markFrameLifetimes(llvm::Function &function);

} // namespace spawnsan
