#include "instrumentation/passes/outline/serial_lowering.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/sync_markers.h"
#include "runtime/abi/check.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

void wrapInLoop(const Spawn &spawn) {
  CallInst *call = spawn.call;
  BasicBlock *before = call->getParent();
  BasicBlock *body = before->splitBasicBlock(call, "iteration");
  BasicBlock *after = body->splitBasicBlock(call->getNextNode());
  IRBuilder<> builder(before->getTerminator());
  ReplaceInstWithInst(before->getTerminator(),
                      BranchInst::Create(body, after, builder.CreateIsNotNull(spawn.count)));

  builder.SetInsertPoint(call);
  PHINode *index = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(body->getTerminator());
  Value *next = builder.CreateNUWAdd(index, builder.getInt64(1));
  ReplaceInstWithInst(body->getTerminator(),
                      BranchInst::Create(body, after, builder.CreateICmpNE(next, spawn.count)));
  index->addIncoming(builder.getInt64(0), before);
  index->addIncoming(next, body);
  spawn.index->replaceAllUsesWith(index);
  spawn.index->eraseFromParent();
}

class SerialLowering {
public:
  explicit SerialLowering(SpawnHooks hooks) : checks_(hooks == SpawnHooks::Called) {}

  void lower(const Spawn &spawn) const {
    if (spawn.index) wrapInLoop(spawn);
    IRBuilder<> builder(spawn.call);
    Value *region = spawn.call->getArgOperand(0);
    if (!checks_) return setHasChildren(builder, region, true);
    callRuntime(builder, HOOK(detach), region);
    builder.SetInsertPoint(spawn.call->getParent(), std::next(spawn.call->getIterator()));
    callRuntime(builder, HOOK(child_end), region);
  }

  void lowerSyncs(Function &function) const {
    replaceSyncMarkers(function, [this](Instruction *position, Value *region) { join(position, region); });
    for (CallBase *begin : markersIn(function, Marker::InletBegin)) {
      IRBuilder<> builder(begin);
      if (checks_) callRuntime(builder, HOOK(inlet_begin), begin->getArgOperand(0));
      begin->eraseFromParent();
    }
    for (CallBase *end : markersIn(function, Marker::InletEnd)) {
      IRBuilder<> builder(end);
      if (checks_) callRuntime(builder, HOOK(inlet_end));
      end->eraseFromParent();
    }
  }

private:
  void join(Instruction *position, Value *region) const {
    IRBuilder<> builder(position);
    if (!checks_) return setHasChildren(builder, region, false);
    // Made conditional only as checks are lowered, so that until then every path through a sync shows it.
    callRuntime(builder, HOOK(join), region);
  }

  bool checks_;
};

} // namespace

void lowerSerially(const Outlined &outlined, SpawnHooks hooks) {
  const SerialLowering lowering(hooks);
  for (const Spawn &spawn : outlined.spawns) lowering.lower(spawn);
  for (Function *function : outlined.functions) lowering.lowerSyncs(*function);
}

} // namespace spawnsan
