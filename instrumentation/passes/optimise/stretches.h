// A stretch is code in which the strand, its locks and the set of live objects stay the same, and that has no
// atomic or fence. Within one, neither the order of accesses nor their repetition bears on which bytes race.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace spawnsan {

class Stretches {
public:
  Stretches(llvm::Function &function, const llvm::LoopInfo &loops);

  [[nodiscard]] bool liesInOne(const llvm::Loop &loop) const { return !brokenLoops_.contains(&loop); }

  /// For marks and terminators, where `first` dominates `second`.
  [[nodiscard]] bool areInOne(const llvm::Instruction *first, const llvm::Instruction *second) const {
    return numbers_.lookup(first) != 0 && numbers_.lookup(first) == numbers_.lookup(second);
  }

private:
  [[nodiscard]] unsigned numberOnEntry(const llvm::BasicBlock &block, const llvm::LoopInfo &loops) const;

  llvm::DenseSet<const llvm::Loop *> brokenLoops_;
  llvm::DenseMap<const llvm::Instruction *, unsigned> numbers_;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> numbersOnExit_;
};

} // namespace spawnsan
