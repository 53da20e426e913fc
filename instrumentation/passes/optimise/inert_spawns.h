// A function that makes no check, and whose callees and children make none, need not tell the detector of its
// spawns: all of them are over when it returns.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Follows inferEffects().
void dropInertSpawns(llvm::Module &module);

} // namespace spawnsan
