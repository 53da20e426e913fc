// Between a spawn and its sync the stack pointer may be on a thief's stack, which ends at the sync.
#pragma once

#include <llvm/IR/Instructions.h>

namespace spawnsan {

/// Moves the function's variable-length arrays and allocas to the heap if it makes or frees any there.
/// `spawnerCall` and each join take the region as their first argument.
void keepStackPointerStill(llvm::CallBase &spawnerCall, llvm::ArrayRef<llvm::CallInst *> joins);

} // namespace spawnsan
