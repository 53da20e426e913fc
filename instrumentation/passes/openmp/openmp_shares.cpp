// Clang's code for worksharing takes some things about libomp for granted that do not hold for this runtime.
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace spawnsan {
using namespace llvm;

namespace {

SmallVector<CallInst *> callsIn(Function &function, StringRef prefix) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && calleeName(*call).starts_with(prefix))
      calls.push_back(call);
  return calls;
}

} // namespace

void repeatStaticLoops(Function &function) {
  const auto starts = callsIn(function, "__kmpc_for_static_init_");
  if (starts.empty()) return;
  const DominatorTree dominators(function);
  SmallVector<std::pair<CallInst *, CallInst *>> loops;
  for (CallInst *end : callsIn(function, "__kmpc_for_static_fini")) {
    CallInst *nearest = nullptr;
    for (CallInst *start : starts)
      if (dominators.dominates(start, end) && (!nearest || dominators.dominates(nearest, start)))
        nearest = start;
    if (nearest && dominators.isReachableFromEntry(end->getParent())) loops.emplace_back(nearest, end);
  }
  for (CallInst *start : starts) start->getParent()->splitBasicBlock(start, "chunk");
  for (const auto &[start, end] : loops) {
    BasicBlock *last = end->getParent();
    BasicBlock *after = last->splitBasicBlock(end);
    last->back().eraseFromParent();
    IRBuilder<> builder(last);
    builder.SetCurrentDebugLocation(start->getDebugLoc());
    builder.CreateCondBr(builder.CreateIsNotNull(callRuntime(builder, HOOK(openmp_has_more))),
                         start->getParent(), after);
  }
}

void keepReductionsPrivate(Function &function) {
  constexpr unsigned kCopiesArgument = 4;
  SmallPtrSet<const Value *, 4> lists;
  for (CallInst *call : callsIn(function, "__kmpc_reduce")) {
    Value *copies = call->getArgOperand(kCopiesArgument);
    lists.insert(getUnderlyingObject(copies));
    call->setArgOperand(kCopiesArgument, Constant::getNullValue(copies->getType()));
  }
  if (lists.empty()) return;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *store = dyn_cast<StoreInst>(&instruction);
        store && lists.contains(getUnderlyingObject(store->getPointerOperand())))
      store->eraseFromParent();
}

} // namespace spawnsan
