#include "instrumentation/passes/optimise/invariant_reads.h"

#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "instrumentation/passes/optimise/local_sharing.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Whether each turn is one iteration, and all iterations have the same locks and follow the same strands.
bool hasLikeIterations(const Loop &loop) {
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch()) return false;
  bool hasStep = false;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      if (const auto mark = Mark::of(instruction)) {
        if (mark->synchronises() || (hasStep && block == loop.getLoopLatch())) return false;
      } else if (entryPointOf(instruction) == "openmp_iteration") {
        if (block != loop.getLoopLatch() || std::exchange(hasStep, true)) return false;
      } else if (const auto *call = dyn_cast<CallBase>(&instruction);
                 call && effectOf(*call) == Effect::Unknown) {
        return false;
      }
    }
  }
  return hasStep;
}

/// A count would tempt the optimiser to peel the two off.
Value *addEarlyTest(Loop &loop) {
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode *bits = builder.CreatePHI(builder.getInt32Ty(), 2, "early");
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  bits->addIncoming(builder.getInt32(0b11), loop.getLoopPreheader());
  bits->addIncoming(builder.CreateLShr(bits, 1), loop.getLoopLatch());
  return builder.CreateIsNotNull(bits);
}

} // namespace

void limitInvariantReads(MutableArrayRef<Footprint> footprints, Loop &loop, const DominatorTree &dominators,
                         ScalarEvolution &evolution, SCEVExpander &expander) {
  if (footprints.empty() || !hasLikeIterations(loop)) return;
  const auto isInvariant = [&](const SCEV *expression) {
    return evolution.isLoopInvariant(expression, &loop) &&
           expander.isSafeToExpandAt(expression, loop.getLoopPreheader()->getTerminator());
  };
  Instruction *isEarly = nullptr;
  for (Footprint &footprint : footprints) {
    // A local may be a new object in each iteration.
    if (footprint.writes || !dominators.dominates(footprint.position->getParent(), loop.getLoopLatch()) ||
        !all_of(footprint.expressions(), isInvariant) ||
        !all_of(footprint.guards, [&](Guard guard) { return loop.isLoopInvariant(guard.condition); }) ||
        any_of(objectsOf(footprint.marks.front()->getArgOperand(0)), IsaPred<AllocaInst>))
      continue;
    if (!isEarly) isEarly = cast<Instruction>(addEarlyTest(loop));
    noteUse(Rule::FirstIterations, *footprint.marks.front());
    footprint.guards.insert(footprint.guards.begin(), {isEarly, true});
    footprint.position = isEarly->getNextNode();
    footprint.isRare = true;
  }
}

} // namespace spawnsan
