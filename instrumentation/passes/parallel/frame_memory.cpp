#include "instrumentation/passes/parallel/frame_memory.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/parallel.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/EscapeEnumerator.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool usesStackPointer(const Instruction &instruction) {
  if (const auto *local = dyn_cast<AllocaInst>(&instruction))
    return !local->isStaticAlloca() && !isUnchecked(*local);
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, call->getIntrinsicID());
}

bool usesStackPointerBeforeJoin(CallBase &spawnerCall, ArrayRef<CallInst *> joins) {
  const auto isOwnJoin = [&](const Instruction &instruction) {
    return is_contained(joins, &instruction) && instruction.getOperand(0) == spawnerCall.getArgOperand(0);
  };
  SmallSetVector<Instruction *, 16> starts;
  starts.insert(&spawnerCall);
  for (std::size_t next = 0; next < starts.size(); ++next) {
    BasicBlock *block = starts[next]->getParent();
    const auto join = std::find_if(starts[next]->getIterator(), block->end(), isOwnJoin);
    if (std::any_of(starts[next]->getIterator(), join, usesStackPointer)) return true;
    if (join != block->end()) continue;
    for (BasicBlock *successor : successors(block)) starts.insert(&successor->front());
  }
  return false;
}

void moveToHeap(Instruction &instruction, Value *newest) {
  IRBuilder<> builder(&instruction);
  if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
    for (User *user : make_early_inc_range(local->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
    Value *size = builder.CreateMul(
        builder.CreateZExtOrTrunc(local->getArraySize(), builder.getInt64Ty()),
        builder.getInt64(local->getDataLayout().getTypeAllocSize(local->getAllocatedType())));
    local->replaceAllUsesWith(callRuntime(builder, HOOK(frame_allocate), newest, size,
                                          builder.getInt64(local->getAlign().value())));
  } else if (cast<IntrinsicInst>(instruction).getIntrinsicID() == Intrinsic::stacksave) {
    instruction.replaceAllUsesWith(unchecked(builder.CreateLoad(builder.getPtrTy(), newest)));
  } else {
    callRuntime(builder, HOOK(frame_release), newest, instruction.getOperand(0));
  }
  instruction.eraseFromParent();
}

} // namespace

void keepStackPointerStill(CallBase &spawnerCall, ArrayRef<CallInst *> joins) {
  Function &function = *spawnerCall.getFunction();
  if (none_of(instructions(function), usesStackPointer) || !usesStackPointerBeforeJoin(spawnerCall, joins))
    return;

  auto *none = ConstantPointerNull::get(PointerType::getUnqual(function.getContext()));
  AllocaInst *newest = unchecked(addLocal(function, none->getType(), "newest"));
  unchecked(IRBuilder<>(newest->getNextNode()).CreateStore(none, newest));
  for (Instruction *instruction :
       to_vector(make_pointer_range(make_filter_range(instructions(function), usesStackPointer))))
    moveToHeap(*instruction, newest);
  EscapeEnumerator exits(function, "release", /*HandleExceptions=*/function.hasPersonalityFn());
  while (IRBuilder<> *builder = exits.Next()) callRuntime(*builder, HOOK(frame_release), newest, none);
}

} // namespace spawnsan
