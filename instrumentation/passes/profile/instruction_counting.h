// Counts the instructions that optimised code runs, for profile mode.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Module.h>

namespace spawnsan {

void countInstructions(llvm::Module &module, const SourceFacts &facts,
                       llvm::function_ref<bool(const llvm::Function &)> canBeCounted);

} // namespace spawnsan
