// Clang's code for worksharing takes some things about libomp for granted that do not hold for this runtime.
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_steps.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace spawnsan {
using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

SmallVector<CallInst *> callsIn(Function &function, StringRef prefix) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && calleeName(*call).starts_with(prefix))
      calls.push_back(call);
  return calls;
}

/// A private copy that is checked needs its member's order, in which the last iteration comes first.
bool onlyCopiesOut(Instruction &instruction) {
  auto *load = dyn_cast<LoadInst>(&instruction);
  if (!load) return !isa<CallBase>(instruction);
  auto *local = dyn_cast<AllocaInst>(load->getPointerOperand());
  return local && marksIfPrivate(*local);
}

} // namespace

SmallVector<std::pair<CallInst *, CallInst *>> staticLoopsIn(Function &function) {
  const auto starts = callsIn(function, "__kmpc_for_static_init_");
  if (starts.empty()) return {};
  const DominatorTree dominators(function);
  SmallVector<std::pair<CallInst *, CallInst *>> loops;
  for (CallInst *end : callsIn(function, "__kmpc_for_static_fini")) {
    CallInst *nearest = nullptr;
    for (CallInst *start : starts)
      if (dominators.dominates(start, end) && (!nearest || dominators.dominates(nearest, start)))
        nearest = start;
    if (nearest && dominators.isReachableFromEntry(end->getParent())) loops.emplace_back(nearest, end);
  }
  return loops;
}

void markResults(Function &function) {
  SmallVector<Value *> flags;
  for (CallInst *start : callsIn(function, "__kmpc_for_static_init_"))
    flags.push_back(start->getArgOperand(3));
  for (CallInst *next : callsIn(function, "__kmpc_dispatch_next_")) flags.push_back(next->getArgOperand(2));
  if (flags.empty()) return;
  const auto resultsAfter = [&](BasicBlock &block) -> BasicBlock * {
    Value *flag = nullptr;
    BasicBlock *results = nullptr;
    BasicBlock *after = nullptr;
    return match(block.getTerminator(), m_Br(m_ICmp(m_Load(m_Value(flag)), m_Zero()), results, after)) &&
                   is_contained(flags, flag)
               ? results
               : nullptr;
  };
  const auto isPlain = [](BasicBlock *results) {
    BasicBlock *test = results->getSinglePredecessor();
    return test && results->getSingleSuccessor() == test->getTerminator()->getSuccessor(1) &&
           all_of(*results, onlyCopiesOut);
  };
  SmallPtrSet<const BasicBlock *, 4> passed;
  for (BasicBlock &block : function) {
    // A simd loop stores its counters and then its other results, each after a test of its own.
    constexpr std::size_t kSizeOfTest = 3;
    SmallVector<BasicBlock *, 2> parts;
    for (BasicBlock *test = &block;
         (test == &block || test->size() == kSizeOfTest) && resultsAfter(*test) && passed.insert(test).second;
         test = test->getTerminator()->getSuccessor(1))
      parts.push_back(resultsAfter(*test));
    if (parts.empty() || !all_of(parts, isPlain)) continue;
    IRBuilder<> builder(&parts.front()->front());
    callRuntime(builder, HOOK(openmp_results_begin));
    builder.SetInsertPoint(parts.back()->getTerminator());
    callRuntime(builder, HOOK(openmp_results_end));
  }
}

void repeatStaticLoops(Function &function) {
  const auto loops = staticLoopsIn(function);
  for (CallInst *start : callsIn(function, "__kmpc_for_static_init_"))
    start->getParent()->splitBasicBlock(start, "chunk");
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

SmallPtrSet<const Value *, 4> keepReductionsPrivate(Function &function) {
  constexpr unsigned kCopiesArgument = 4;
  SmallPtrSet<const Value *, 4> lists;
  for (CallInst *call : callsIn(function, "__kmpc_reduce")) {
    Value *list = call->getArgOperand(kCopiesArgument);
    lists.insert(getUnderlyingObject(list));
    call->setArgOperand(kCopiesArgument, Constant::getNullValue(list->getType()));
  }
  SmallPtrSet<const Value *, 4> copies;
  if (lists.empty()) return copies;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (!store || !lists.contains(getUnderlyingObject(store->getPointerOperand()))) continue;
    copies.insert(getUnderlyingObject(store->getValueOperand()));
    store->eraseFromParent();
  }
  return copies;
}

} // namespace spawnsan
