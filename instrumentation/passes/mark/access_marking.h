// Finds the plain accesses in unoptimised code.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

void markAccesses(llvm::Function &function);

} // namespace spawnsan
