// Debug information for outlined code.
#pragma once

#include <llvm/IR/DebugLoc.h>
#include <llvm/IR/Function.h>

namespace spawnsan {

/// `helper` holds code copied from `parent`, and starts at `location`.
void giveOwnDebugScope(llvm::Function &helper, const llvm::Function &parent, const llvm::DebugLoc &location);

} // namespace spawnsan
