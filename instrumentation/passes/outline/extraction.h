// Moves an extent into a function of its own. LLVM's CodeExtractor cannot, since a task shares landing pads
// with its parent.
#pragma once

#include "instrumentation/passes/ir/task_kind.h"
#include "instrumentation/passes/outline/extent.h"

namespace spawnsan {

struct Helper {
  llvm::Function *function; ///< Takes the region, then what the extent used of its parent.
  llvm::CallInst *call;     ///< Ends its block, but for a jump.
  llvm::BasicBlock *exit;
  llvm::BasicBlock *unwindExit; ///< Ends in `unreachable`, for the caller to replace.
};

Helper extract(const Extent &extent, TaskKind kind, llvm::Value *region, const llvm::DebugLoc &location,
               const SourceFacts &facts);

} // namespace spawnsan
