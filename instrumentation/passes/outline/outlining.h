// Gives each spawn and each parallel loop's body a function of its own. Every mode lowers the same result.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Instructions.h>

namespace spawnsan {

/// A call that runs a child. It does not throw, and its first argument is the SyncRegion.
struct Spawn {
  llvm::CallInst *call;
  // For a loop, whose call stands for all iterations:
  llvm::Instruction *index = nullptr; ///< A placeholder among the call's arguments.
  llvm::Value *count = nullptr;
  llvm::Value *grainSize = nullptr; ///< Zero unless the program gives one.
};

struct Outlined {
  llvm::SmallVector<Spawn> spawns;
  llvm::SmallVector<llvm::Function *> functions; ///< The one that was given, and those made from it.
};

/// The function has been through prepareTasks() and markBlockLifetimes(). Only its sync markers are left.
Outlined outlineTasks(llvm::Function &function, const SourceFacts &facts);

} // namespace spawnsan
