// A task that its creator is sure to wait for is checked as cheaply as a spawn.
#include "instrumentation/passes/ir/markers.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/known_branches.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/openmp.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

using Test = function_ref<bool(const Instruction &)>;
/// A branch, and the number of a successor.
using Edge = std::pair<const Instruction *, unsigned>;

/// Whether every path from `start` meets a wait before an obstacle or a return. Exceptions are left to the
/// runtime, which notices a broken promise.
bool alwaysWaits(const Instruction &start, const KnownBranches &branches, Test isWait, Test isObstacle,
                 SmallVectorImpl<Edge> *ruledOut = nullptr) {
  SmallSetVector<const Instruction *, 16> pending;
  pending.insert(start.getNextNode());
  for (std::size_t next = 0; next < pending.size(); ++next) {
    for (const Instruction *at = pending[next]; at && !isWait(*at); at = at->getNextNode()) {
      if (isa<ReturnInst>(at) || isObstacle(*at)) return false;
      if (!at->isTerminator()) continue;
      for (const auto [index, successor] : enumerate(successors(at))) {
        if (successor->isEHPad()) continue;
        if (branches.canGo(*at, index))
          pending.insert(&successor->front());
        else if (ruledOut && !is_contained(*ruledOut, Edge(at, index)))
          ruledOut->emplace_back(at, index);
      }
    }
  }
  return true;
}

bool isTaskwait(const Instruction &instruction) { return calleeName(instruction) == "__kmpc_omp_taskwait"; }

/// Also true for the start of a taskgroup, whose end does not wait for earlier tasks.
bool mayReleaseLock(const Instruction &instruction) {
  const StringRef name = calleeName(instruction);
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
         !name.starts_with("__kmpc_omp_task") && name != "__kmpc_taskloop" &&
         !name.contains(".omp_task_entry");
}

/// A wait in a later piece of shared work, or after the last, may be another member's.
bool endsPiece(const Instruction &instruction) {
  const StringRef name = calleeName(instruction);
  return isRuntimeCall(instruction, HOOK(openmp_iteration)) || name == "__kmpc_for_static_fini" ||
         name == "__kmpc_end_single";
}

/// The functions that may wait for something other than their own tasks, as far as this file shows.
DenseSet<const Function *> findWaiters(Module &module) {
  const auto mayWait = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call) return instruction.isAtomic() && instruction.getNumUses() != 0;
    const Function *callee = call->getCalledFunction();
    if (!callee) return true;
    const StringRef name = callee->getName();
    return callee->isDeclaration() && !callee->isIntrinsic() && !callee->onlyWritesMemory() &&
           !name.starts_with("__kmpc_omp_task") && !name.starts_with("omp_get_") &&
           !name.ends_with("taskgroup") && !isRuntimeCall(instruction, HOOK(openmp_in_series)) &&
           !is_contained({"__kmpc_global_thread_num", "malloc", "calloc", "free"}, name);
  };
  SetVector<const Function *> waiters;
  for (const Function &function : module)
    if (any_of(instructions(function), mayWait)) waiters.insert(&function);
  for (std::size_t next = 0; next < waiters.size(); ++next)
    for (const User *user : waiters[next]->users())
      if (const auto *use = dyn_cast<Instruction>(user)) waiters.insert(use->getFunction());
  return {waiters.begin(), waiters.end()};
}

/// Tells the passes that follow locals into the task, which by then could not see it any more.
void markWaysWithoutTask(Function &function, ArrayRef<Edge> edges, Value &routine) {
  for (const auto &[branch, index] : edges) {
    // Inlined into itself, it would seem to speak of the outer call's task.
    if (function.hasFnAttribute(Attribute::AlwaysInline)) return;
    function.addFnAttr(Attribute::NoInline);
    auto *from = const_cast<BasicBlock *>(branch->getParent());
    BasicBlock *way = SplitEdge(from, from->getTerminator()->getSuccessor(index));
    IRBuilder<> builder(way, way->getFirstInsertionPt());
    builder.CreateIntrinsic(
        Intrinsic::annotation, {builder.getInt32Ty(), builder.getPtrTy()},
        {builder.getInt32(0), &routine, Constant::getNullValue(builder.getPtrTy()), builder.getInt32(0)});
  }
}

bool isLoopInGroup(const CallInst &request) {
  return any_of(request.users(), [](const User *launch) {
    if (calleeName(*launch) != "__kmpc_taskloop" || !isa<CallInst>(launch)) return false;
    const Instruction *next = cast<CallInst>(launch)->getNextNode();
    while (next->isLifetimeStartOrEnd()) next = next->getNextNode();
    return calleeName(*next) == "__kmpc_end_taskgroup";
  });
}

void flagTasksIn(Function &function, const DenseSet<const Function *> &waiters, bool isChecked) {
  constexpr unsigned kFlagsArgument = 2;
  constexpr unsigned kRoutineArgument = 5;
  const bool hasSpawns = function.getParent()->getFunction(
                             kMarkers[static_cast<std::size_t>(Marker::RegionBegin)].name) != nullptr;
  std::optional<DominatorTree> dominators;
  SmallVector<std::pair<SmallVector<Edge>, Value *>, 2> waysWithoutTask;
  for (Instruction &instruction : instructions(function)) {
    auto *request = dyn_cast<CallInst>(&instruction);
    if (!request || calleeName(*request) != "__kmpc_omp_task_alloc") continue;
    const auto isAnyWait = [](const Instruction &at) {
      return isTaskwait(at) || calleeName(at) == "__kmpc_end_taskgroup";
    };
    if (!dominators) dominators.emplace(function);
    const KnownBranches branches(*request->getParent(), *dominators);
    std::int32_t flags = 0;
    if (SmallVector<Edge> edges; alwaysWaits(*request, branches, isTaskwait, endsPiece, &edges)) {
      flags |= openmp::kAwaitedFlag | (hasSpawns ? 0 : openmp::kStrictFlag);
      waysWithoutTask.emplace_back(edges, request->getArgOperand(kRoutineArgument));
    }
    if (waiters.contains(dyn_cast<Function>(request->getArgOperand(kRoutineArgument))))
      flags |= openmp::kMayWaitFlag;
    if (alwaysWaits(*request, branches, isAnyWait, mayReleaseLock)) flags |= openmp::kSharesLocksFlag;
    if (isLoopInGroup(*request)) flags |= openmp::kJoinedAtOnceFlag;
    request->setArgOperand(kFlagsArgument,
                           IRBuilder<>(request).CreateOr(request->getArgOperand(kFlagsArgument), flags));
  }
  if (isChecked && !function.hasOptNone())
    for (const auto &[edges, routine] : waysWithoutTask) markWaysWithoutTask(function, edges, *routine);
}

} // namespace

void flagTasks(Module &module, bool isChecked) {
  if (!module.getFunction("__kmpc_omp_task_alloc")) return;
  const DenseSet<const Function *> waiters = findWaiters(module);
  for (Function &function : module) flagTasksIn(function, waiters, isChecked);
}

} // namespace spawnsan
