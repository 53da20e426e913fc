#include "instrumentation/passes/optimise/openmp_twins.h"

#include "instrumentation/passes/ir/llvm_versions.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/lone_loops.h"
#include "instrumentation/passes/optimise/loop_twins.h"
#include "runtime/abi/check.h"
#include "runtime/abi/openmp_hooks.h"
#include "runtime/abi/simd.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

namespace spawnsan {
using namespace llvm;

namespace {

struct MarkedLoop {
  SmallVector<BasicBlock *> blocks;
  BasicBlock *preheader;
  BasicBlock *latch;
  BasicBlock *exit;
  bool hasLanes;
  Instruction *step; ///< The hook that ends each iteration.
};

using Test = function_ref<bool(const Instruction &)>;

bool endsLane(const Instruction &call) { return isRuntimeCall(call, HOOK(simd_next)); }
bool endsIteration(const Instruction &call) { return isRuntimeCall(call, HOOK(openmp_iteration)); }
bool isLaneHook(const Instruction &call) {
  return endsLane(call) || isRuntimeCall(call, HOOK(simd_private)) || isRuntimeCall(call, HOOK(simd_step));
}
bool isIterationHook(const Instruction &call) { return endsIteration(call) || isLaneHook(call); }

/// See spawnsan/tbb/tasks.h.
constexpr StringLiteral kNextPiece = "__tbb_model_next";
bool endsPiece(const Instruction &call) { return calleeName(call) == kNextPiece; }

SmallSetVector<Function *, 8> callersOf(Module &module, StringRef prefix) {
  SmallSetVector<Function *, 8> callers;
  for (Function &callee : module)
    if (callee.isDeclaration() && callee.getName().starts_with(prefix))
      for (User *user : callee.users())
        if (auto *call = dyn_cast<CallBase>(user); call && !call->getFunction()->hasOptNone())
          callers.insert(call->getFunction());
  return callers;
}

/// Each turn of such a loop is exactly one iteration of the source's, with nothing in it but accesses.
std::optional<MarkedLoop> asMarked(const Loop &loop, Test isStep, Test isHook) {
  BasicBlock *latch = loop.getLoopLatch();
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != latch || !loop.getExitBlock() ||
      !loop.isSafeToClone())
    return std::nullopt;
  Instruction *step = nullptr;
  unsigned size = 0;
  bool hasLanes = false;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      if (++size > kLargestTwin || !(isHook(instruction) || fitsInTwin(instruction))) return std::nullopt;
      if (endsLane(instruction) && (block != latch || std::exchange(hasLanes, true))) return std::nullopt;
      if (step && block == latch && Mark::of(instruction)) return std::nullopt;
      if (isStep(instruction) && (block != latch || std::exchange(step, &instruction))) return std::nullopt;
    }
  }
  if (!step) return std::nullopt;
  return MarkedLoop{
      to_vector(loop.blocks()), loop.getLoopPreheader(), latch, loop.getExitBlock(), hasLanes, step};
}

SmallVector<MarkedLoop> markedLoopsOf(Function &function, FunctionAnalysisManager &analyses, Test isStep,
                                      Test isHook) {
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager passes;
  passes.addPass(LoopSimplifyPass());
  passes.addPass(LCSSAPass());
  passes.run(function, analyses);
  SmallVector<MarkedLoop> found;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (auto marked = asMarked(*loop, isStep, isHook)) found.push_back(std::move(*marked));
  return found;
}

/// The calls that begin and end the lanes of a simd loop.
struct Brackets {
  Instruction *begin;
  SmallVector<Instruction *, 2> ends;
};

Instruction *nearestBegin(BasicBlock &block, const DominatorTree &dominators) {
  for (const DomTreeNode *node = dominators.getNode(&block); node; node = node->getIDom())
    for (Instruction &instruction : reverse(*node->getBlock()))
      if (isRuntimeCall(instruction, HOOK(simd_begin))) return &instruction;
  return nullptr;
}

/// None if anything but the loop is checked between them, such as an iteration that was peeled off.
std::optional<Brackets> bracketsOf(const MarkedLoop &loop, const DominatorTree &dominators) {
  Brackets brackets{nearestBegin(*loop.preheader, dominators), {}};
  if (!brackets.begin) return std::nullopt;
  SmallSetVector<Instruction *, 8> pending;
  pending.insert(brackets.begin->getNextNode());
  bool enclosesLoop = false;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    Instruction *at = pending[next];
    while (!at->isTerminator() && !Mark::of(*at) && fitsInTwin(*at)) at = at->getNextNode();
    if (isRuntimeCall(*at, HOOK(simd_end)) && dominators.dominates(brackets.begin, at)) {
      brackets.ends.push_back(at);
    } else if (!isa<BranchInst>(at)) {
      return std::nullopt;
    } else if (at->getParent() == loop.preheader) {
      enclosesLoop = true;
      pending.insert(&loop.exit->front());
    } else {
      for (BasicBlock *successor : successors(at)) pending.insert(&successor->front());
    }
  }
  return enclosesLoop && !brackets.ends.empty() ? std::optional(brackets) : std::nullopt;
}

/// Leaves the brackets around the original alone.
void moveToOriginal(const Brackets &brackets, const MarkedLoop &loop, const Twin &twin) {
  Instruction *start = twin.choice->getSuccessor(1)->getTerminator();
  for (Instruction &earlier :
       reverse(make_range(brackets.begin->getParent()->begin(), brackets.begin->getIterator()))) {
    if (!isRuntimeCall(earlier, HOOK(simd_describe))) continue;
    earlier.moveBefore(start);
    break;
  }
  brackets.begin->moveBefore(start);
  brackets.ends.front()->moveBefore(SplitEdge(loop.latch, loop.exit)->getTerminator());
  for (Instruction *end : drop_begin(brackets.ends)) end->eraseFromParent();
}

SmallVector<Twin> copyLoops(Function &function, FunctionAnalysisManager &analyses, Test isStep, Test isHook) {
  SmallVector<std::pair<MarkedLoop, std::optional<Brackets>>> loops;
  for (const MarkedLoop &loop : markedLoopsOf(function, analyses, isStep, isHook)) {
    const auto brackets =
        loop.hasLanes ? bracketsOf(loop, analyses.getResult<DominatorTreeAnalysis>(function)) : std::nullopt;
    if (brackets || !loop.hasLanes) loops.emplace_back(loop, brackets);
  }
  SmallVector<Twin> twins;
  for (const auto &[loop, brackets] : loops) {
    auto readsAround = loops.size() == 1 && endsIteration(*loop.step)
                           ? readsAroundIfLone(loop.blocks, function)
                           : std::nullopt;
    twins.emplace_back(copyLoop(loop.blocks, *loop.preheader, *loop.exit, *loop.step, isHook)).readsAround =
        std::move(readsAround);
    if (brackets) moveToOriginal(*brackets, loop, twins.back());
  }
  return twins;
}

void forgetSharingByLanes(Function &function) {
  if (any_of(instructions(function), endsLane)) return;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isRuntimeCall(instruction, HOOK(simd_shared))) instruction.eraseFromParent();
  dropMarksOfPrivateLocals(function);
}

constexpr std::array<StringLiteral, 2> kChunkRequests{"__spawnsan_kmpc_for_static_init_",
                                                      "__spawnsan_kmpc_dispatch_next_"};

/// The runtime keeps no pointer to a chunk's bounds, so no store in the loop changes its count.
void isolateBounds(Module &module, StringRef request) {
  for (Function &function : module)
    if (function.isDeclaration() && function.getName().starts_with(request))
      for (Argument &parameter : function.args())
        if (parameter.getType()->isPointerTy()) parameter.addAttr(capturesNothing(module.getContext()));
}

} // namespace

void addSimdTwins(Module &module, FunctionAnalysisManager &analyses) {
  for (Function *function : callersOf(module, HOOK(simd_next).name)) {
    chooseTwins(copyLoops(*function, analyses, endsLane, isLaneHook), *function, analyses);
    forgetSharingByLanes(*function);
  }
}

void addChunkTwins(Module &module, FunctionAnalysisManager &analyses) {
  for (const StringRef request : kChunkRequests) isolateBounds(module, request);
  for (Function *function : callersOf(module, HOOK(openmp_iteration).name)) {
    const auto twins = copyLoops(*function, analyses, endsIteration, isIterationHook);
    chooseTwins(twins, *function, analyses, [](IRBuilderBase &builder) {
      return builder.CreateIsNotNull(callRuntime(builder, HOOK(openmp_merge_iterations)));
    });
  }
  // The models of oneTBB and ParlayLib run a stretch of pieces in the same way.
  for (Function *function : callersOf(module, kNextPiece))
    chooseTwins(copyLoops(*function, analyses, endsPiece, endsPiece), *function, analyses);
}

} // namespace spawnsan
