#include "instrumentation/passes/mark/coroutines.h"

#include "instrumentation/passes/ir/marks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// A frame starts with the pointer to the function that resumes it.
void markFrame(Instruction *position, const Instruction &cause, MarkKind kind, Value *frame) {
  IRBuilder<> builder(position);
  builder.SetCurrentDebugLocation(cause.getDebugLoc());
  Mark::insert(builder, kind, frame, builder.getInt64(sizeof(void *)));
}

/// The cases are resumption and destruction. By default the coroutine suspends, and its frame may be gone.
void markWakening(IntrinsicInst &suspension, Value *frame) {
  for (User *user : suspension.users())
    if (auto *choice = dyn_cast<SwitchInst>(user))
      for (const auto &option : choice->cases())
        markFrame(&*SplitEdge(choice->getParent(), option.getCaseSuccessor())->getFirstInsertionPt(),
                  suspension, MarkKind::Write, frame);
}

} // namespace

void markCoroutineFrames(Function &function) {
  Instruction *frame = nullptr;
  SmallVector<IntrinsicInst *> suspensions;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call) continue;
    if (call->getIntrinsicID() == Intrinsic::coro_begin) frame = call;
    if (call->getIntrinsicID() == Intrinsic::coro_suspend) suspensions.push_back(call);
    if (call->getIntrinsicID() == Intrinsic::coro_done)
      markFrame(call, *call, MarkKind::Read, call->getArgOperand(0));
  }
  if (!frame) return;
  // The optimiser may put the frame on the caller's stack.
  markFrame(frame->getNextNode(), *frame, MarkKind::Birth, frame);
  for (IntrinsicInst *suspension : suspensions) markWakening(*suspension, frame);
}

} // namespace spawnsan
