// A function that makes no check, and whose callees and children make none, need not tell the detector of its
// spawns: all of them are over when it returns.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// A run that spawns nothing is incomplete, so the runtime must still hear of one.
void reportFirstSpawn(llvm::Instruction &position);

/// Follows inferEffects().
void dropInertSpawns(llvm::Module &module);

} // namespace spawnsan
