#include "instrumentation/passes/check/activation.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/check.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

Value *offsetBy(IRBuilderBase &builder, Value *address, std::int64_t bytes) {
  return bytes != 0 ? builder.CreatePtrAdd(address, builder.getInt64(bytes)) : address;
}

/// Gathers the fixed locals at the top, since only those in the entry block are part of the frame.
Instruction *startOfBody(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  const auto isFixed = [](Instruction &instruction) {
    return isa<AllocaInst>(instruction) && cast<AllocaInst>(instruction).isStaticAlloca();
  };
  Instruction *start = &*find_if_not(entry, isFixed);
  for (Instruction &instruction : make_early_inc_range(make_range(start->getIterator(), entry.end())))
    if (isFixed(instruction)) instruction.moveBefore(start);
  return start;
}

GlobalVariable *statePointer(Module &module) {
  GlobalVariable *pointer = declareRuntime(module, HOOK(state));
  pointer->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return pointer;
}

} // namespace

ActivationCode::ActivationCode(Function &function, const ActivationLayout &layout)
    : localCount_(layout.locals.size()),
      wordCount_(layout.makesCalls || !layout.locals.empty() ? localCount_ + layout.groupCount : 0) {
  IRBuilder<> builder(startOfBody(function));
  builder.SetCurrentDebugLocation({});
  Value *first = takeRecords(builder, layout.groupCount);
  callersWord_ = builder.CreateLoad(builder.getPtrTy(), field(builder, offsetof(HotHeader, top)));
  Value *caller = builder.CreateLoad(builder.getInt32Ty(),
                                     offsetBy(builder, callersWord_, offsetof(FrameWord::Handles, position)));
  Value *records = builder.CreatePtrAdd(
      field(builder, offsetof(HotState, records)),
      builder.CreateMul(builder.CreateZExt(first, builder.getInt64Ty()), builder.getInt64(sizeof(Record))));
  base_ = builder.CreateShl(first, kSiteBits);

  for (std::size_t group = 0; group < layout.groupCount; ++group) {
    builder.CreateAlignedStore(offsetBy(builder, layout.groups, group * sizeof(SiteGroup)),
                               offsetBy(builder, records, group * sizeof(Record)), Align::Of<Record>());
    builder.CreateStore(caller,
                        offsetBy(builder, records, (group * sizeof(Record)) + offsetof(Record, caller)));
    if (wordCount_ == 0) continue;
    Value *base = builder.CreateAdd(base_, builder.getInt32(group * kSitesPerRecord));
    builder.CreateStore(base, word(builder, localCount_ + group, offsetof(FrameWord::Handles, base)));
    builder.CreateStore(base, word(builder, localCount_ + group, offsetof(FrameWord::Handles, position)));
  }
  for (const auto [index, local] : enumerate(layout.locals)) builder.CreateStore(local, word(builder, index));
  resume(builder);
  if (!layout.makesCalls) gateAtEntry_ = gate(builder);
}

/// Finds the thread's state on the way.
Value *ActivationCode::takeRecords(IRBuilderBase &builder, unsigned count) {
  const auto loadHeader = [&](std::size_t offset) {
    return builder.CreateLoad(builder.getInt32Ty(), field(builder, offset));
  };
  BasicBlock *entry = builder.GetInsertBlock();
  Instruction *body = &*builder.GetInsertPoint();
  Value *usualState = state_ = builder.CreateLoad(
      builder.getPtrTy(), builder.CreateThreadLocalAddress(statePointer(*entry->getModule())));
  Value *usualNext = loadHeader(offsetof(HotHeader, nextRecord));
  Value *isFull = builder.CreateICmpUGE(usualNext, loadHeader(offsetof(HotHeader, recordLimit)));

  Instruction *full = SplitBlockAndInsertIfThen(
      isFull, body, false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(full->getParent(), full->getIterator());
  builder.SetCurrentDebugLocation({});
  Value *freshState = state_ = callRuntime(builder, HOOK(make_room));
  Value *freshNext = loadHeader(offsetof(HotHeader, nextRecord));

  builder.SetInsertPoint(body->getParent(), body->getIterator());
  builder.SetCurrentDebugLocation({});
  const auto merge = [&](Value *usual, Value *fresh) {
    PHINode *merged = builder.CreatePHI(usual->getType(), 2);
    merged->addIncoming(usual, entry);
    merged->addIncoming(fresh, full->getParent());
    return merged;
  };
  state_ = merge(usualState, freshState);
  Value *first = merge(usualNext, freshNext);
  builder.CreateStore(builder.CreateAdd(first, builder.getInt32(count)),
                      field(builder, offsetof(HotHeader, nextRecord)));
  return first;
}

Value *ActivationCode::field(IRBuilderBase &builder, std::size_t offset) const {
  return offsetBy(builder, state_, offset);
}

Value *ActivationCode::word(IRBuilderBase &builder, std::size_t index, std::size_t offset) const {
  return offsetBy(builder, callersWord_, ((index + 1) * sizeof(FrameWord)) + offset);
}

Value *ActivationCode::gate(IRBuilderBase &builder) const {
  return gateAtEntry_ ? gateAtEntry_
                      : builder.CreateLoad(builder.getInt8Ty(), field(builder, offsetof(HotHeader, gate)));
}

Value *ActivationCode::handle(IRBuilderBase &builder, unsigned site) const {
  if (gateAtEntry_) return builder.CreateAdd(base_, builder.getInt32(site));
  Value *base =
      builder.CreateLoad(builder.getInt32Ty(), word(builder, localCount_ + (site / kSitesPerRecord)));
  return builder.CreateAdd(base, builder.getInt32(site % kSitesPerRecord));
}

void ActivationCode::announceCall(IRBuilderBase &builder, unsigned site) const {
  builder.CreateStore(handle(builder, site),
                      word(builder, wordCount_ - 1, offsetof(FrameWord::Handles, position)));
}

void ActivationCode::resume(IRBuilderBase &builder) const {
  if (wordCount_ != 0)
    builder.CreateStore(word(builder, wordCount_ - 1), field(builder, offsetof(HotHeader, top)));
}

void ActivationCode::leave(IRBuilderBase &builder) const {
  if (wordCount_ != 0) builder.CreateStore(callersWord_, field(builder, offsetof(HotHeader, top)));
}

} // namespace spawnsan
