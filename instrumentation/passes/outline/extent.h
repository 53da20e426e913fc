// The part of a function that a task runs.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace spawnsan {

using BlockSet = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

struct Extent {
  /// `entry` has one predecessor. `exit` is null if the parent has nothing left to do.
  Extent(llvm::BasicBlock *entry, llvm::BasicBlock *exit, BlockSet unwindExits);

  /// The parent's locals that only this task can see, and of which each run of it needs its own.
  [[nodiscard]] llvm::SmallVector<llvm::AllocaInst *> privateLocals(const SourceFacts &facts) const;
  /// Whether the parent runs the block. Landing pads and cleanups can belong to both.
  [[nodiscard]] bool isParents(const llvm::BasicBlock *block) const { return parentBlocks.contains(block); }

  llvm::BasicBlock *entry;
  llvm::BasicBlock *exit;
  BlockSet unwindExits; ///< Where an exception has finished with the task's own cleanups.
  BlockSet blocks;
  llvm::DenseSet<const llvm::BasicBlock *> parentBlocks;
};

} // namespace spawnsan
