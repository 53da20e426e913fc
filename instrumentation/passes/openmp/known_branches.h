// Recognises a condition that is tested twice, as when one cut-off guards both a task and its taskwait.
#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace spawnsan {

/// For code as Clang made it, where each variable is still in memory.
class KnownBranches {
public:
  /// Learns from the branches that lead to `start`.
  KnownBranches(const llvm::BasicBlock &start, const llvm::DominatorTree &dominators);

  /// Whether control that has come from the start can go this way.
  [[nodiscard]] bool canGo(const llvm::Instruction &terminator, unsigned successor) const;

private:
  llvm::SmallVector<std::pair<const llvm::Value *, unsigned>> taken_; ///< Conditions, and their successors.
};

} // namespace spawnsan
