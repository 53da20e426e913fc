// The part of Cilk-5's `inlet` and `abort` that belongs at spawns and syncs. The front end has written the
// rest as C.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

/// A procedure with inlets holds their lock, except in a spawn or a sync. One that has been aborted returns
/// after its next spawn or sync. The detaches must stand before their calls by now.
void lowerInletsAndAborts(llvm::Function &function);

} // namespace spawnsan
