#include "instrumentation/passes/optimise/loop_twins.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "instrumentation/passes/optimise/inert_spawns.h"
#include "instrumentation/passes/optimise/iteration_reach.h"
#include "instrumentation/passes/optimise/lone_loops.h"

#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Brings the loads of array pointers and the widening of indices to where the test can see them.
void simplifyLoops(Function &function, FunctionAnalysisManager &analyses) {
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager passes;
  passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  passes.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
  passes.run(function, analyses);
}

/// Goes to the original from the end of `block` unless `condition` holds. Returns the block that follows.
BasicBlock *require(Value *condition, BasicBlock &block, const Twin &twin) {
  BasicBlock *next = block.splitBasicBlock(block.getTerminator());
  ReplaceInstWithInst(block.getTerminator(),
                      BranchInst::Create(next, twin.choice->getSuccessor(1), condition));
  return next;
}

/// The choice moves to the twin's preheader, below what was hoisted there.
void choose(const Twin &twin, Function &function, FunctionAnalysisManager &analyses, Consent consent) {
  // A body that never returns leaves no loop.
  Loop *loop = analyses.getResult<LoopAnalysis>(function).getLoopFor(twin.header);
  BasicBlock *last = loop && loop->getHeader() == twin.header ? loop->getLoopPreheader() : nullptr;
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const bool isLone = last && twin.readsAround && stepsOnlyItsIndex(*loop, evolution);
  if (isLone && all_of(*twin.readsAround, isAlikeForAll))
    skipChecksIfAlone(*loop, *twin.readsAround, evolution);
  Value *test = last ? emitIndependenceTest(*loop, evolution,
                                            analyses.getResult<DominatorTreeAnalysis>(function), isLone)
                     : nullptr;
  if (test) {
    noteUse(Rule::IndependentLoop, *twin.original);
    if (test != ConstantInt::getTrue(function.getContext())) last = require(test, *last, twin);
    if (IRBuilder<> builder(last->getTerminator()); consent) last = require(consent(builder), *last, twin);
    reportFirstSpawn(*last->getTerminator());
  }
  twin.choice->setCondition(ConstantInt::getBool(function.getContext(), test != nullptr));
  ConstantFoldTerminator(twin.choice->getParent());
  EliminateUnreachableBlocks(function);
  analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace

bool fitsInTwin(Instruction &instruction) {
  if (const auto mark = Mark::of(instruction))
    return mark->kind == MarkKind::Read || mark->kind == MarkKind::Write;
  const auto *call = dyn_cast<CallBase>(&instruction);
  return !call || (effectOf(*call) == Effect::None && !call->cannotDuplicate());
}

Twin copyLoop(ArrayRef<BasicBlock *> loop, BasicBlock &preheader, BasicBlock &exit, Instruction &original,
              function_ref<bool(const Instruction &)> isLeftOut) {
  Function *function = preheader.getParent();
  BasicBlock *entry = preheader.splitBasicBlock(preheader.getTerminator(), "parallel");
  ValueToValueMapTy clones;
  SmallVector<BasicBlock *> copies;
  const auto copy = [&](BasicBlock *block) {
    clones[block] = copies.emplace_back(CloneBasicBlock(block, clones, ".twin", function));
  };
  copy(entry);
  for_each(loop, copy);
  remapInstructionsInBlocks(copies, clones);

  BasicBlock *exiting = *find_if(predecessors(&exit), [&](auto *block) { return is_contained(loop, block); });
  for (PHINode &merge : exit.phis()) {
    Value *value = merge.getIncomingValueForBlock(exiting);
    Value *copied = clones.lookup(value);
    merge.addIncoming(copied ? copied : value, cast<BasicBlock>(clones[exiting]));
  }
  for (BasicBlock *block : copies)
    for (Instruction &instruction : make_early_inc_range(*block))
      if (isLeftOut(instruction)) instruction.eraseFromParent();

  IRBuilder<> builder(preheader.getTerminator());
  auto *choice =
      BranchInst::Create(copies.front(), entry, builder.CreateFreeze(PoisonValue::get(builder.getInt1Ty())));
  ReplaceInstWithInst(preheader.getTerminator(), choice);
  return {choice, copies[1], &original};
}

void chooseTwins(ArrayRef<Twin> twins, Function &function, FunctionAnalysisManager &analyses,
                 Consent consent) {
  if (twins.empty()) return;
  simplifyLoops(function, analyses);
  for (const Twin &twin : twins) choose(twin, function, analyses, consent);
}

} // namespace spawnsan
