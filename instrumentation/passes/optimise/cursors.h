// A cursor is a loop's index or pointer that in each iteration either stays or takes one fixed step, as those
// of a merge or a partition do.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>

namespace spawnsan {

struct Cursor {
  const llvm::SCEV *first; ///< The address in the first iteration.
  std::int64_t step;       ///< In bytes.
};

/// Succeeds if `address` follows a cursor that never leaves a place unless `block` has run there. The
/// addresses that the block sees then have no gaps.
std::optional<Cursor> findCursor(const llvm::SCEV *address, const llvm::BasicBlock &block,
                                 const llvm::Loop &loop, const llvm::DominatorTree &dominators,
                                 llvm::ScalarEvolution &evolution);

} // namespace spawnsan
