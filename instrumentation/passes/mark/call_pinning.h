// Keeps the optimiser from changing which calls are made, and from where.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace spawnsan {

/// For what its callers cannot see: that the program defines it, or calls it through a pointer.
void pinCallee(llvm::Function &function, const llvm::TargetLibraryInfo &library);

void pinCalls(llvm::Function &function, const llvm::TargetLibraryInfo &library);

} // namespace spawnsan
