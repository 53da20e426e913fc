// Moves a check out of a loop that lies in one stretch. The moved check covers exactly the bytes that the
// loop accesses: before the loop if they are known there, and otherwise after it.
#pragma once

#include "instrumentation/passes/optimise/footprint.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace spawnsan {

class LoopMotion {
public:
  /// The loop is in simplified form.
  LoopMotion(llvm::Loop &loop, const llvm::DominatorTree &dominators, llvm::ScalarEvolution &evolution,
             llvm::SCEVExpander &expander)
      : loop_(loop), dominators_(dominators), evolution_(evolution), expander_(expander) {}

  std::optional<Footprint> hoist(const Footprint &footprint);

  /// Makes the loop keep track of how far it got, and returns a footprint for each exit; or none.
  llvm::SmallVector<Footprint, 1> sink(const Footprint &footprint);

private:
  /// Adds the invariant conditions under which each iteration runs `block`. False if there are others.
  bool findGuards(const llvm::BasicBlock *block, llvm::SmallVectorImpl<Guard> &guards) const;
  bool alwaysLeadsTo(const llvm::BasicBlock *from, const llvm::BasicBlock *to) const;
  [[nodiscard]] bool hasInvariantShape(const Footprint &footprint) const;
  [[nodiscard]] const llvm::SCEVAddRecExpr *asProgression(const llvm::SCEV *address) const;
  [[nodiscard]] bool isKnownBeforeLoop(llvm::ArrayRef<const llvm::SCEV *> expressions) const;

  /// `progress` is `initial` until the access has run. `countFrom` turns its last value into a number of
  /// rows.
  llvm::SmallVector<Footprint, 1>
  atExits(Footprint first, const llvm::SCEV *step, llvm::Value *initial, llvm::Value *progress,
          llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Value *)> countFrom);

  llvm::Loop &loop_;
  const llvm::DominatorTree &dominators_;
  llvm::ScalarEvolution &evolution_;
  llvm::SCEVExpander &expander_;
};

} // namespace spawnsan
