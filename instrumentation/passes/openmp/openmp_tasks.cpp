// A task that its creator is sure to wait for is checked as cheaply as a spawn.
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/openmp.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {
using namespace llvm;

namespace {

using Test = function_ref<bool(const Instruction &)>;

/// Whether every path from `start` meets a wait before an obstacle or a return. Exceptions are left to the
/// runtime, which notices a broken promise.
bool alwaysWaits(const Instruction &start, Test isWait, Test isObstacle) {
  SmallSetVector<const Instruction *, 16> pending;
  pending.insert(start.getNextNode());
  for (std::size_t next = 0; next < pending.size(); ++next) {
    for (const Instruction *at = pending[next]; at && !isWait(*at); at = at->getNextNode()) {
      if (isa<ReturnInst>(at) || isObstacle(*at)) return false;
      if (!at->isTerminator()) continue;
      for (const BasicBlock *successor : successors(at))
        if (!successor->isEHPad()) pending.insert(&successor->front());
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

} // namespace

void flagAwaitedTasks(Function &function) {
  constexpr unsigned kFlagsArgument = 2;
  for (Instruction &instruction : instructions(function)) {
    auto *request = dyn_cast<CallInst>(&instruction);
    if (!request || calleeName(*request) != "__kmpc_omp_task_alloc") continue;
    const auto isAnyWait = [](const Instruction &at) {
      return isTaskwait(at) || calleeName(at) == "__kmpc_end_taskgroup";
    };
    std::int32_t flags = 0;
    if (alwaysWaits(*request, isTaskwait, [](const Instruction &) { return false; }))
      flags |= openmp::kAwaitedFlag;
    if (alwaysWaits(*request, isAnyWait, mayReleaseLock)) flags |= openmp::kSharesLocksFlag;
    request->setArgOperand(kFlagsArgument,
                           IRBuilder<>(request).CreateOr(request->getArgOperand(kFlagsArgument), flags));
  }
}

} // namespace spawnsan
