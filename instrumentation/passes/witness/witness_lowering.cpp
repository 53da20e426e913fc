#include "instrumentation/passes/witness/witness_lowering.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/unwind_joins.h"
#include "instrumentation/passes/parallel/frame_memory.h"
#include "instrumentation/passes/parallel/spawner.h"
#include "runtime/abi/parallel.h"
#include "runtime/abi/witness.h"

#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {
using namespace llvm;
using witness::RegionPair;

namespace {

Value *schedulersHalf(IRBuilder<> &builder, Value *region) {
  return builder.CreatePtrAdd(region, builder.getInt64(offsetof(RegionPair, scheduled)));
}

void widenToPair(AllocaInst &region) {
  Type *word = Type::getInt64Ty(region.getContext());
  region.setAllocatedType(ArrayType::get(word, sizeof(RegionPair) / sizeof(std::uint64_t)));
  for (User *user : region.users())
    if (auto *clearing = dyn_cast<MemSetInst>(user))
      clearing->setLength(ConstantInt::get(word, sizeof(RegionPair)));
}

/// Returns the last call, whose argument is the region.
CallInst *addJoin(Instruction *position, Value *region) {
  IRBuilder<> builder(position);
  callRuntime(builder, HOOK(witness_before_sync));
  callRuntime(builder, HOOK(wait_for_children), schedulersHalf(builder, region));
  return callRuntime(builder, HOOK(witness_after_sync), region);
}

/// All of Cilk-5's updates share the lock at address zero.
void lockUpdates(Function &function) {
  Value *lock = ConstantPointerNull::get(PointerType::getUnqual(function.getContext()));
  for (CallBase *begin : markersIn(function, Marker::InletBegin)) {
    IRBuilder<> builder(begin);
    callRuntime(builder, HOOK(witness_lock), lock, builder.getInt32(0), builder.getInt32(1));
  }
  for (CallBase *end : markersIn(function, Marker::InletEnd)) {
    IRBuilder<> builder(end);
    callRuntime(builder, HOOK(witness_unlock), lock, builder.getInt32(1));
  }
}

} // namespace

void addSchedulerSyncs(const Outlined &outlined) {
  SmallVector<CallInst *> joins;
  for (Function *function : outlined.functions) {
    for (const auto &[position, region] : placeUnwindJoins(*function))
      joins.push_back(addJoin(position, region));
    for (const Marker marker : {Marker::Sync, Marker::SyncAtReturn, Marker::SyncInHandler})
      for (CallBase *sync : markersIn(*function, marker))
        joins.push_back(addJoin(sync, sync->getArgOperand(0)));
    lockUpdates(*function);
  }
  const auto widen = [](CallBase &user) {
    if (auto *region = dyn_cast<AllocaInst>(user.getArgOperand(0))) widenToPair(*region);
  };
  for (CallInst *join : joins) widen(*join);
  for (const Spawn &spawn : outlined.spawns) {
    CallBase &call = callOf(spawnerOf(*spawn.call));
    widen(call);
    spawn.call->setDoesNotThrow();
    keepStackPointerStill(call, joins);
  }
}

void addSchedulerSpawns(const Outlined &outlined) {
  for (const Spawn &spawn : outlined.spawns)
    rankExceptionOf(*spawn.call->getCalledFunction(), schedulersHalf);
  for (const Spawn &spawn : outlined.spawns) {
    Function &spawner = spawnerOf(*spawn.call);
    ChildSpan child = spanOfChild(*spawn.call);
    IRBuilder<> builder(child.start);
    Value *region = schedulersHalf(builder, spawner.getArg(0));
    child.start = callRuntime(builder, HOOK(witness_child_begin), spawner.getArg(0));
    for (Instruction *end : child.ends) {
      builder.SetInsertPoint(end);
      callRuntime(builder, HOOK(witness_child_end));
    }
    makeSpawner(child, region, /*recordsSpawn=*/false);
    makeContinuationStealable(callOf(spawner));
  }
}

} // namespace spawnsan
