// Tells the runtime where C++ objects change hands: in allocators other than malloc, in
// shared_ptr's release, and in thread-local variables.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

void markOwnership(llvm::Function &function);

} // namespace spawnsan
