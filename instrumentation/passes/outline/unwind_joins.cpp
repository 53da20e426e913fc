#include "instrumentation/passes/outline/unwind_joins.h"

#include "instrumentation/passes/ir/marker_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool beginsHandler(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledOperand()->getName() == "__cxa_begin_catch";
}

/// Follows the cleanups from a landing pad. Returns the region whose own handler they lead to, if any.
Value *regionLeftFrom(BasicBlock &pad, SmallSetVector<CallBase *, 4> &syncsOnTheWay) {
  SmallSetVector<BasicBlock *, 8> blocks;
  blocks.insert(&pad);
  Value *region = nullptr;
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    BasicBlock &block = *blocks[next];
    const auto handler = find_if(block, beginsHandler);
    for (Instruction &cleanup : make_range(block.begin(), handler))
      if (isMarker(cleanup, Marker::SyncAtReturn)) syncsOnTheWay.insert(cast<CallBase>(&cleanup));
    for (Instruction &statement : make_range(handler, block.end()))
      if (isMarker(statement, Marker::SyncInHandler)) region = statement.getOperand(0);
    if (handler != block.end()) continue;
    for (BasicBlock *successor : successors(&block))
      if (!successor->isLandingPad()) blocks.insert(successor);
  }
  return region;
}

} // namespace

SmallVector<UnwindJoin> placeUnwindJoins(Function &function) {
  SmallVector<std::pair<BasicBlock *, Value *>> pads;
  SmallSetVector<CallBase *, 4> needless;
  for (BasicBlock &block : function)
    if (Value *region = block.isLandingPad() ? regionLeftFrom(block, needless) : nullptr)
      pads.emplace_back(&block, region);
  for (CallBase *sync : needless) eraseCall(*sync);

  SmallVector<UnwindJoin> joins;
  for (const auto &[pad, region] : pads) joins.push_back({&*pad->getFirstInsertionPt(), region});
  return joins;
}

} // namespace spawnsan
