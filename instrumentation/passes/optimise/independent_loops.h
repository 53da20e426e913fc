// A cilk_for ends with its own sync, so to all other strands it is a serial loop. If no two iterations
// conflict, it can be checked as one. So each simple cilk_for gets a twin with no spawns: see loop_twins.h.
#pragma once

#include <llvm/IR/PassManager.h>

namespace spawnsan {

/// Follows inferEffects(), and precedes the forming of ranges in any function.
void addSerialTwins(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

} // namespace spawnsan
