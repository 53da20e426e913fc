// Half the calls of a divide-and-conquer function end at its base case, and need no frame that can be stolen.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Where a function that spawns begins with a test for a short way out, keeps only that in it, and leaves the
/// rest to a tail call. Comes after optimisation.
void splitOffBaseCases(llvm::Module &module);

} // namespace spawnsan
