#include "instrumentation/passes/optimise/inert_spawns.h"

#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "instrumentation/passes/outline/sync_markers.h"
#include "runtime/abi/check.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

void reportFirstSpawn(Instruction &position) {
  IRBuilder<> builder(&position);
  Value *flag = declareRuntime(*position.getModule(), HOOK(has_spawned));
  Value *isFirst = builder.CreateIsNull(builder.CreateLoad(builder.getInt8Ty(), flag));
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(isFirst, &position, /*Unreachable=*/false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  callRuntime(builder, HOOK(first_spawn));
}

void dropInertSpawns(Module &module) {
  SmallVector<Instruction *> hooks;
  for (Function &function : module)
    if (effectOf(function) == Effect::None)
      copy_if(make_pointer_range(instructions(function)), std::back_inserter(hooks),
              [](const Instruction *instruction) { return isSpawnHook(*instruction); });

  for (Instruction *hook : hooks) {
    const bool isDetach = isRuntimeCall(*hook, HOOK(detach));
    if (isDetach) {
      noteUse(Rule::InertSpawn, *hook);
      reportFirstSpawn(*hook);
    }
    IRBuilder<> builder(hook);
    if (!isRuntimeCall(*hook, HOOK(child_end))) setHasChildren(builder, hook->getOperand(0), isDetach);
    hook->eraseFromParent();
  }
}

} // namespace spawnsan
