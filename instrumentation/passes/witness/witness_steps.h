// Tells the runtime of witness mode about each access, call and lock, so that it can switch strands there.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Comes after marking and before optimisation, so that the steps are the same at every -O level.
void addStepHooks(llvm::Module &module, const SourceFacts &facts);

} // namespace spawnsan
