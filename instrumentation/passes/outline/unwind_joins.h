// An exception that leaves a region must wait for the region's children before it destroys anything.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

struct UnwindJoin {
  llvm::Instruction *position;
  llvm::Value *region;
};

/// Returns the landing pads that must join, and removes the syncs that those joins make needless.
llvm::SmallVector<UnwindJoin> placeUnwindJoins(llvm::Function &function);

} // namespace spawnsan
