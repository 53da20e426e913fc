// Gives OpenMP's loops twins: see loop_twins.h. A simd loop ends before anything else goes on, so its twin is
// a serial loop. The twin of a shared loop runs a member's or a task's chunk as one piece.
#pragma once

#include <llvm/IR/PassManager.h>

namespace spawnsan {

/// Comes before the rules for locals, since lanes that are gone share none.
void addSimdTwins(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

/// Follows inferEffects(), and precedes the forming of ranges in any function.
void addChunkTwins(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

} // namespace spawnsan
