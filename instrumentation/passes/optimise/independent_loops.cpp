#include "instrumentation/passes/optimise/independent_loops.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/ir/task_kind.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "instrumentation/passes/optimise/iteration_reach.h"
#include "runtime/abi/check.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr unsigned kLargestBody = 400;

bool isSimpleBody(Function &body) {
  return taskKindOf(body) == TaskKind::Iteration && body.getInstructionCount() <= kLargestBody &&
         all_of(instructions(body), [](Instruction &instruction) {
           if (const auto mark = Mark::of(instruction))
             return mark->kind == MarkKind::Read || mark->kind == MarkKind::Write;
           const auto *call = dyn_cast<CallBase>(&instruction);
           return !call || effectOf(*call) == Effect::None;
         });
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

struct Twin {
  BranchInst *choice; ///< Between the twin and the original.
  BasicBlock *header; ///< Null if the body could not be inlined.
  Instruction *original;
};

Twin addTwin(CallInst &iteration) {
  BasicBlock *loop = iteration.getParent();
  const auto isOutside = [&](BasicBlock *block) { return block != loop; };
  BasicBlock *exit = *find_if(successors(loop), isOutside);
  BasicBlock *before = SplitEdge(*find_if(predecessors(loop), isOutside), loop);
  BasicBlock *entry = before->splitBasicBlock(before->getTerminator(), "parallel");

  ValueToValueMapTy clones;
  const SmallVector<BasicBlock *> blocks{CloneBasicBlock(entry, clones, ".twin", loop->getParent()),
                                         CloneBasicBlock(loop, clones, ".twin", loop->getParent())};
  clones[entry] = blocks.front();
  clones[loop] = blocks.back();
  remapInstructionsInBlocks(blocks, clones);
  for (PHINode &merge : exit->phis()) merge.addIncoming(merge.getIncomingValueForBlock(loop), blocks.back());
  for (Instruction &instruction : make_early_inc_range(*blocks.back()))
    if (isSpawnHook(instruction)) instruction.eraseFromParent();

  IRBuilder<> builder(before->getTerminator());
  auto *choice =
      BranchInst::Create(blocks.front(), entry, builder.CreateFreeze(PoisonValue::get(builder.getInt1Ty())));
  ReplaceInstWithInst(before->getTerminator(), choice);
  InlineFunctionInfo unused;
  const bool isInlined = InlineFunction(*cast<CallInst>(clones[&iteration]), unused).isSuccess();
  return {choice, isInlined ? blocks.back() : nullptr, &iteration};
}

/// Brings the loads of array pointers and the widening of indices to where the test can see them.
void simplifyLoops(Function &function, FunctionAnalysisManager &analyses) {
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager passes;
  passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  passes.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
  passes.run(function, analyses);
}

/// The choice moves to the twin's preheader, below what was hoisted there.
void choose(const Twin &twin, Function &function, FunctionAnalysisManager &analyses) {
  // A body that never returns leaves no loop.
  Loop *loop = analyses.getResult<LoopAnalysis>(function).getLoopFor(twin.header);
  Value *test = loop && loop->getHeader() == twin.header && loop->getLoopPreheader()
                    ? emitIndependenceTest(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function))
                    : nullptr;
  if (test) {
    noteUse(Rule::IndependentLoop, *twin.original);
    ReplaceInstWithInst(loop->getLoopPreheader()->getTerminator(),
                        BranchInst::Create(twin.header, twin.choice->getSuccessor(1), test));
  }
  twin.choice->setCondition(ConstantInt::getBool(function.getContext(), test != nullptr));
  ConstantFoldTerminator(twin.choice->getParent());
  EliminateUnreachableBlocks(function);
  analyses.invalidate(function, PreservedAnalyses::none());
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
    simplifyLoops(*function, analyses);
    for (const Twin &twin : twins) choose(twin, *function, analyses);
  }
}

} // namespace spawnsan
