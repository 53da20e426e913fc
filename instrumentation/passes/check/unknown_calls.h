// Lets a verbose run list the functions that are handed pointers, and are neither instrumented nor modelled.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Comes after the checks are lowered, so that it changes none of them.
void announceUnknownCalls(llvm::Module &module);

} // namespace spawnsan
