// Each worker has its own thread-local variables, so code that uses one can tell workers apart.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Before the optimiser, which would keep a variable's address across a spawn. A trial moves the
/// continuation.
void refetchAcrossSpawns(llvm::Module &module);

/// Once no check will be moved any more.
void markWorkersDistinct(llvm::Module &module);

} // namespace spawnsan
