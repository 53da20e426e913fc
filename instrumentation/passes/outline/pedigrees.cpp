#include "instrumentation/passes/outline/pedigrees.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/marker_places.h"
#include "runtime/abi/pedigrees.h"

namespace spawnsan {
using namespace llvm;

namespace {

AllocaInst *addPedigree(Function &function) {
  Type *words =
      ArrayType::get(Type::getInt64Ty(function.getContext()), sizeof(Pedigree) / sizeof(std::uint64_t));
  return addLocal(function, words, "pedigree");
}

AllocaInst *saveBefore(CallBase &marker) {
  AllocaInst *saved = unchecked(addPedigree(*marker.getFunction()));
  IRBuilder<> builder(&marker);
  callRuntime(builder, HOOK(pedigree_save), saved);
  return saved;
}

void resumeAfter(CallBase &marker, AllocaInst *saved) {
  BuilderAfter builder(marker);
  callRuntime(builder, HOOK(pedigree_resume), saved);
}

/// The child takes its parent's pedigree by value, since the next spawn overwrites `saved`. A spawn's
/// arguments count as the child's.
void followTask(CallBase &begin) {
  Function &function = *begin.getFunction();
  AllocaInst *saved = saveBefore(begin);
  IRBuilder<> parent(&begin);
  const auto field = [&](Type *type, std::size_t offset) {
    return unchecked(parent.CreateLoad(type, parent.CreatePtrAdd(saved, parent.getInt64(offset))));
  };
  Value *rank = field(parent.getInt64Ty(), offsetof(Pedigree, rank));
  Value *above = field(parent.getPtrTy(), offsetof(Pedigree, parent));
  Value *ancestry = field(parent.getInt64Ty(), offsetof(Pedigree, ancestry));

  const auto markersOfTask = [&](Marker marker) {
    auto calls = markersIn(function, marker);
    erase_if(calls, [&](CallBase *call) { return taskNumber(*call) != taskNumber(begin); });
    return calls;
  };
  if (isMarker(begin, Marker::TaskBegin)) {
    BuilderAfter child(begin);
    callRuntime(child, HOOK(pedigree_enter), addPedigree(function), rank, above, ancestry);
  }
  for (CallBase *index : markersOfTask(Marker::LoopIndex)) {
    BuilderAfter iteration(*index);
    callRuntime(iteration, HOOK(pedigree_enter), addPedigree(function), rank, above, ancestry);
    callRuntime(iteration, HOOK(pedigree_iterate), addPedigree(function), index);
  }
  for (CallBase *end : markersOfTask(Marker::TaskEnd)) resumeAfter(*end, saved);
}

void keepPedigreesIn(Function &function) {
  for (const Marker marker : {Marker::TaskBegin, Marker::LoopBegin})
    for (CallBase *begin : markersIn(function, marker)) followTask(*begin);
  // The continuation may run on this thread before the child does.
  for (CallBase *detach : markersIn(function, Marker::DetachHere)) {
    AllocaInst *saved = saveBefore(*detach);
    BuilderAfter child(*detach);
    callRuntime(child, HOOK(pedigree_restore), saved);
  }
  for (const Marker marker : {Marker::Sync, Marker::SyncAtReturn, Marker::SyncInHandler})
    for (CallBase *sync : markersIn(function, marker)) resumeAfter(*sync, saveBefore(*sync));
}

void admitToHavingNone(Module &module) {
  Constant *name = ConstantDataArray::getString(module.getContext(), module.getSourceFileName());
  module.insertGlobalVariable(new GlobalVariable(
      name->getType(), /*isConstant=*/true, GlobalValue::WeakAnyLinkage, name, HOOK(without_pedigrees).name));
}

} // namespace

void keepPedigrees(Function &function) {
  Module &module = *function.getParent();
  if (module.getFunction("__cilkrts_get_pedigree") || module.getFunction("__cilkrts_get_dprand"))
    keepPedigreesIn(function);
  else if (!module.getNamedGlobal(HOOK(without_pedigrees).name))
    admitToHavingNone(module);
}

} // namespace spawnsan
