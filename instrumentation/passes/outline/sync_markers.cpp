#include "instrumentation/passes/outline/sync_markers.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/unwind_joins.h"
#include "runtime/abi/sync_region.h"

#include <llvm/IR/EHPersonalities.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

Value *isSet(IRBuilder<> &builder, Value *region, std::size_t offset) {
  Value *field = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), region, offset);
  return builder.CreateIsNotNull(unchecked(builder.CreateLoad(builder.getInt64Ty(), field)));
}

void rethrowInPlaceOf(CallBase &sync) {
  Function &function = *sync.getFunction();
  if (!function.hasPersonalityFn() ||
      classifyEHPersonality(function.getPersonalityFn()) != EHPersonality::GNU_CXX)
    return eraseCall(sync);
  IRBuilder<> builder(&sync);
  Value *threw = hasException(builder, sync.getArgOperand(0));
  BasicBlock *before = sync.getParent();
  BasicBlock *rethrow = before->splitBasicBlock(&sync, "rethrow");
  auto *invoke = dyn_cast<InvokeInst>(&sync);
  BasicBlock *after =
      invoke ? SplitEdge(rethrow, invoke->getNormalDest()) : rethrow->splitBasicBlock(sync.getNextNode());
  ReplaceInstWithInst(before->getTerminator(), BranchInst::Create(rethrow, after, threw));
  sync.setCalledFunction(declareRuntime(*function.getParent(), HOOK(rethrow)));
  sync.setDoesNotReturn();
}

} // namespace

Value *addRegion(IRBuilder<> &builder) {
  auto *type = ArrayType::get(builder.getInt64Ty(), sizeof(SyncRegion) / sizeof(std::uint64_t));
  AllocaInst *region = unchecked(addLocal(*builder.GetInsertBlock()->getParent(), type, "region"));
  unchecked(builder.CreateMemSet(region, builder.getInt8(0), sizeof(SyncRegion), region->getAlign()));
  return region;
}

Value *hasChildren(IRBuilder<> &builder, Value *region) {
  return isSet(builder, region, offsetof(SyncRegion, hasChildren));
}

void setHasChildren(IRBuilder<> &builder, Value *region, bool value) {
  static_assert(offsetof(SyncRegion, hasChildren) == 0);
  unchecked(builder.CreateStore(builder.getInt64(value ? 1 : 0), region));
}

Value *hasException(IRBuilder<> &builder, Value *region) {
  return isSet(builder, region, offsetof(SyncRegion, exception));
}

void replaceSyncMarkers(Function &function, function_ref<void(Instruction *, Value *)> join) {
  for (const auto &[position, region] : placeUnwindJoins(function)) join(position, region);
  for (const Marker marker : {Marker::Sync, Marker::SyncAtReturn, Marker::SyncInHandler}) {
    for (CallBase *sync : markersIn(function, marker)) {
      join(sync, sync->getArgOperand(0));
      rethrowInPlaceOf(*sync);
    }
  }
  for (CallBase *query : markersIn(function, Marker::Synched)) {
    IRBuilder<> builder(query);
    query->replaceAllUsesWith(builder.CreateZExt(
        builder.CreateNot(hasChildren(builder, query->getArgOperand(0))), query->getType()));
    query->eraseFromParent();
  }
}

} // namespace spawnsan
