#include "instrumentation/passes/optimise/independent_loops.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/ir/task_kind.h"
#include "instrumentation/passes/optimise/loop_twins.h"
#include "runtime/abi/check.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool isSimpleBody(Function &body) {
  return taskKindOf(body) == TaskKind::Iteration && body.getInstructionCount() <= kLargestTwin &&
         all_of(instructions(body), fitsInTwin);
}

/// The loop is still one block, which spawns all of its region's children and does nothing else.
bool isWholeLoop(CallInst &iteration) {
  BasicBlock *block = iteration.getParent();
  Instruction *end = iteration.getNextNode();
  const auto spawnsElsewhere = [&](User *user) {
    return isRuntimeCall(*user, HOOK(detach)) && cast<Instruction>(user)->getParent() != block;
  };
  const auto isOwn = [&](Instruction &instruction) {
    return (&instruction == &iteration || isSpawnHook(instruction) || !instruction.mayHaveSideEffects()) &&
           !instruction.isUsedOutsideOfBlock(block);
  };
  return isRuntimeCall(*end, HOOK(child_end)) && isa<AllocaInst>(end->getOperand(0)) &&
         none_of(end->getOperand(0)->users(), spawnsElsewhere) && all_of(*block, isOwn) &&
         succ_size(block) == 2 && count(successors(block), block) == 1 && pred_size(block) == 2;
}

Twin addTwin(CallInst &iteration) {
  BasicBlock *loop = iteration.getParent();
  const auto isOutside = [&](BasicBlock *block) { return block != loop; };
  BasicBlock *exit = *find_if(successors(loop), isOutside);
  BasicBlock *before = SplitEdge(*find_if(predecessors(loop), isOutside), loop);
  Twin twin = copyLoop(loop, *before, *exit, iteration, isSpawnHook);
  Instruction &copy = *find_if(*twin.header, [&](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && call->getCalledFunction() == iteration.getCalledFunction();
  });
  InlineFunctionInfo unused;
  if (!InlineFunction(cast<CallInst>(copy), unused).isSuccess()) twin.header = nullptr;
  return twin;
}

} // namespace

void addSerialTwins(Module &module, FunctionAnalysisManager &analyses) {
  MapVector<Function *, SmallVector<CallInst *>> loops;
  for (Function &body : module)
    if (isSimpleBody(body))
      for (User *user : body.users())
        if (auto *call = dyn_cast<CallInst>(user); call && isWholeLoop(*call))
          loops[call->getFunction()].push_back(call);

  for (const auto &[function, iterations] : loops) {
    const auto twins = to_vector(map_range(iterations, [](CallInst *call) { return addTwin(*call); }));
    chooseTwins(twins, *function, analyses);
  }
}

} // namespace spawnsan
