#include "instrumentation/passes/profile/profile_lowering.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/sync_markers.h"
#include "runtime/abi/profile.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// The optimiser sinks a pure call towards its use, which would take it past a sync and into another strand.
void pinVariables(IRBuilder<> &builder) {
  Function &function = *builder.GetInsertBlock()->getParent();
  SmallVector<Value *> values;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *local = dyn_cast<AllocaInst>(&instruction);
        local && local->getAllocatedType()->isSingleValueType() && isAllocaPromotable(local))
      values.push_back(local);
  for (Value *&value : values) value = builder.CreateLoad(cast<AllocaInst>(value)->getAllocatedType(), value);
  FunctionCallee pin = function.getParent()->getOrInsertFunction(
      kPin, FunctionType::get(builder.getVoidTy(), /*isVarArg=*/true));
  builder.CreateCall(pin, values)->setDoesNotThrow();
}

/// Merged calls would lose the position that names their counter.
void callHook(IRBuilder<> &builder, const auto &hook, auto *...arguments) {
  callRuntime(builder, hook, arguments...)->setCannotMerge();
}

void addHooks(const Spawn &spawn) {
  IRBuilder<> builder(spawn.call);
  Value *region = spawn.call->getArgOperand(0);
  Value *counter = ConstantPointerNull::get(builder.getPtrTy());
  pinVariables(builder);
  if (spawn.index)
    callHook(builder, HOOK(profile_loop), region, counter, counter, spawn.count, spawn.grainSize);
  else
    callHook(builder, HOOK(profile_spawn), region, counter);

  // A function of its own keeps the child's instructions apart from its parent's.
  Function &child = *spawn.call->getCalledFunction();
  child.addFnAttr(Attribute::NoInline);
  for (BasicBlock &block : child) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    builder.SetInsertPoint(block.getTerminator());
    callHook(builder, spawn.index ? HOOK(profile_iteration_end) : HOOK(profile_child_end), child.getArg(0));
  }
}

void join(Instruction *position, Value *region) {
  IRBuilder<> builder(position);
  pinVariables(builder);
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(hasChildren(builder, region), position, /*Unreachable=*/false));
  callHook(builder, HOOK(profile_sync), region, ConstantPointerNull::get(builder.getPtrTy()));
  setHasChildren(builder, region, false);
}

} // namespace

void addProfileHooks(const Outlined &outlined) {
  for (const Spawn &spawn : outlined.spawns) addHooks(spawn);
  for (Function *function : outlined.functions) replaceSyncMarkers(*function, join);
}

} // namespace spawnsan
