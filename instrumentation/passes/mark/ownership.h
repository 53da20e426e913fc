// Tells the runtime where blocks change hands in allocators other than malloc.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

void markOwnership(llvm::Function &function);

} // namespace spawnsan
