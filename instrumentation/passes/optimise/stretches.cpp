#include "instrumentation/passes/optimise/stretches.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/optimise/call_effects.h"

#include <llvm/ADT/PostOrderIterator.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool endsStretch(Instruction &instruction) {
  if (const auto mark = Mark::of(instruction))
    return mark->kind != MarkKind::Read && mark->kind != MarkKind::Write;
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && effectOf(*call) == Effect::Unknown;
}

} // namespace

Stretches::Stretches(Function &function, const LoopInfo &loops) {
  for (BasicBlock &block : function)
    if (const Loop *loop = loops.getLoopFor(&block); loop && any_of(block, endsStretch))
      for (; loop; loop = loop->getParentLoop()) brokenLoops_.insert(loop);

  unsigned count = 0;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    unsigned number = numberOnEntry(*block, loops);
    if (number == 0) number = ++count;
    for (Instruction &instruction : *block) {
      if (instruction.isTerminator() || isa<CallInst>(instruction)) numbers_[&instruction] = number;
      if (endsStretch(instruction)) number = ++count;
    }
    numbersOnExit_[block] = number;
  }
}

/// Zero if the block starts a stretch.
unsigned Stretches::numberOnEntry(const BasicBlock &block, const LoopInfo &loops) const {
  if (const Loop *loop = loops.getLoopFor(&block); loops.isLoopHeader(&block))
    return liesInOne(*loop) ? numbersOnExit_.lookup(loop->getLoopPreheader()) : 0;
  const auto numbers = to_vector(
      map_range(predecessors(&block), [&](const BasicBlock *from) { return numbersOnExit_.lookup(from); }));
  return !numbers.empty() && all_equal(numbers) ? numbers.front() : 0;
}

} // namespace spawnsan
