#include "instrumentation/passes/openmp/openmp_lowering.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/polls.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_steps.h"
#include "runtime/abi/openmp.h"
#include "runtime/abi/openmp_hooks.h"
#include "runtime/abi/strands.h"

#include <llvm/ADT/BreadthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// The host is the only device, and a copy that the compiler can see is checked like any other.
void expandDeviceCopies(Module &module) {
  enum Argument : std::uint8_t { To, From, Size, ToOffset, FromOffset, Count = 7 };
  Function *routine = module.getFunction("omp_target_memcpy");
  if (!routine || !routine->isDeclaration()) return;
  for (User *user : make_early_inc_range(routine->users())) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledFunction() != routine || call->arg_size() != Count) continue;
    IRBuilder<> builder(call);
    builder.CreateMemMove(builder.CreatePtrAdd(call->getArgOperand(To), call->getArgOperand(ToOffset)), {},
                          builder.CreatePtrAdd(call->getArgOperand(From), call->getArgOperand(FromOffset)),
                          {}, call->getArgOperand(Size));
    call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
    eraseCall(*call);
  }
}

OpenMpPromise promiseOf(const CallBase &marker) {
  return static_cast<OpenMpPromise>(cast<ConstantInt>(marker.getArgOperand(0))->getZExtValue());
}

/// Null if Clang emitted none between the two markers.
CallBase *lastOrderingCallBefore(Instruction &marker) {
  for (Instruction *at = &marker;;) {
    BasicBlock *before = at->getParent()->getUniquePredecessor();
    at = at->getPrevNode() || !before ? at->getPrevNode() : before->getTerminator();
    if (!at || isMarker(*at, Marker::OpenMpPromise)) return nullptr;
    if (is_contained({"__kmpc_barrier", "__kmpc_cancel_barrier", "__kmpc_flush"}, calleeName(*at)))
      return cast<CallBase>(at);
  }
}

/// Null if Clang emitted none after the marker.
Instruction *nextStaticLoop(Instruction &marker) {
  for (BasicBlock *block : breadth_first(marker.getParent()))
    for (Instruction &at :
         make_range(block == marker.getParent() ? marker.getIterator() : block->begin(), block->end()))
      if (calleeName(at).starts_with("__kmpc_for_static_init_")) return &at;
  return nullptr;
}

/// Clang ends a loop that has `lastprivate` with a barrier even under `nowait`, and its flushes have no
/// order.
void keepOnlyPromisedOrder(Function &function) {
  auto markers = markersIn(function, Marker::OpenMpPromise);
  erase_if(markers, [](const CallBase *marker) { return promiseOf(*marker) == OpenMpPromise::AnyOrder; });
  for (CallBase *marker : markers) {
    const OpenMpPromise promise = promiseOf(*marker);
    if (promise == OpenMpPromise::AnyDealing) {
      if (Instruction *start = nextStaticLoop(*marker)) addScheduleFlag(*start, openmp::kAnyDealingFlag);
      continue;
    }
    CallBase *call = promise != OpenMpPromise::Begin ? lastOrderingCallBefore(*marker) : nullptr;
    if (!call) continue;
    IRBuilder<> builder(call);
    if (promise != OpenMpPromise::NoOrder) {
      callRuntime(builder, HOOK(poll));
      builder.CreateFence(promise == OpenMpPromise::OnlyAcquires ? AtomicOrdering::Acquire
                                                                 : AtomicOrdering::Release);
    }
    if (!call->use_empty()) call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
    eraseCall(*call);
  }
  for (CallBase *marker : markers) eraseCall(*marker);
}

bool asksForOneThread(const Instruction &instruction) {
  const StringRef name = calleeName(instruction);
  const bool isClause = name == "__kmpc_push_num_threads" || name == "__kmpc_push_num_teams";
  if (!isClause && name != "omp_set_num_threads") return false;
  const auto *count = dyn_cast<ConstantInt>(instruction.getOperand(isClause ? 2 : 0));
  return count && count->isOne();
}

void markSerialConstructs(Function &function) {
  const auto forks = [](const Instruction &at) { return calleeName(at).starts_with("__kmpc_fork_"); };
  SmallVector<Instruction *> places(
      make_pointer_range(make_filter_range(instructions(function), asksForOneThread)));
  if (function.getName().contains("__omp_offloading_") && !function.getName().contains(".omp_outlined") &&
      none_of(instructions(function), forks))
    places.push_back(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Instruction *place : places) {
    IRBuilder<> builder(place);
    callRuntime(builder, HOOK(openmp_in_series));
  }
}

void redirect(Function &declaration) {
  declaration.setName(kRuntimePrefix + declaration.getName().ltrim('_').str());
  // What holds for libomp's function need not hold for one that changes the running strand.
  declaration.setAttributes({});
  declaration.setDoesNotThrow();
  declaration.addFnAttr(Attribute::NonLazyBind);
  declaration.clearMetadata();
  for (User *user : declaration.users())
    if (auto *call = dyn_cast<CallBase>(user)) call->removeFnAttr(Attribute::Memory);
}

void stopBeforeCallsTo(Function &declaration) {
  // Some are in libomptarget, which is not linked.
  declaration.setLinkage(GlobalValue::ExternalWeakLinkage);
  declaration.setDSOLocal(false);
  for (User *user : declaration.users()) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call) continue;
    IRBuilder<> builder(call);
    callRuntime(
        builder, HOOK(openmp_unsupported),
        builder.CreateGlobalString(("the OpenMP construct that calls " + declaration.getName()).str()));
  }
}

} // namespace

void lowerOpenMp(Module &module, const SourceFacts &facts, SimdLoops simdLoops) {
  expandDeviceCopies(module);
  if (facts.usesOpenMp()) {
    for (Function &function : module) keepOnlyPromisedOrder(function);
    tidyOpenMpFrames(module);
    passOnOptOuts(module, facts);
    flagLastOfSeries(module);
    if (simdLoops == SimdLoops::Marked) flagOneBlockRegions(module);
    for (Function &function : module) {
      if (function.isDeclaration()) continue;
      markSerialConstructs(function);
      const auto reductionCopies = keepReductionsPrivate(function);
      markResults(function);
      markPolls(function, /*areAtomicsChecked=*/simdLoops == SimdLoops::Marked);
      markOpenMpLoops(function, facts, simdLoops);
      if (simdLoops == SimdLoops::Marked) markCarriedLocals(function, reductionCopies);
      repeatStaticLoops(function);
    }
    flagTasks(module, /*isChecked=*/simdLoops == SimdLoops::Marked);
    // It must keep its place among the marks, but need not keep a loop's loads from being hoisted.
    if (Function *hook = module.getFunction(HOOK(openmp_iteration).name);
        hook && simdLoops == SimdLoops::Marked)
      makeUnobtrusive(*hook);
  } else {
    markPollsOfThreads(module, /*areAtomicsChecked=*/simdLoops == SimdLoops::Marked);
  }
  for (Function &function : module) {
    const StringRef name = function.getName();
    const bool isInternal = name.starts_with("__kmpc_") || name.starts_with("__tgt_");
    if (!function.isDeclaration() || !(isInternal || name.starts_with("omp_") || name.starts_with("ompc_")))
      continue;
    if (is_contained(split(openmp::kEntryPoints, ' '), name.ltrim('_')))
      redirect(function);
    else if (name.starts_with("omp_target_") || name == "omp_get_mapped_ptr" ||
             (isInternal && name != "__kmpc_error")) // That one only prints.
      stopBeforeCallsTo(function);
  }
}

bool startsOpenMpTasks(const Function &callee) {
  StringRef name = callee.getName();
  return name.consume_front(kRuntimePrefix) &&
         is_contained({"kmpc_fork_call", "kmpc_fork_teams", "kmpc_omp_task", "kmpc_omp_task_with_deps",
                       "kmpc_taskloop"},
                      name);
}

bool beginsOpenMpStrands(const Value &call) {
  StringRef name = calleeName(call);
  if (!name.consume_front(kRuntimePrefix)) return false;
  return startsOpenMpTasks(*cast<Function>(cast<CallBase>(call).getCalledOperand())) ||
         name.starts_with("kmpc_for_static_init_") || name.starts_with("kmpc_dispatch_init_") ||
         is_contained({"kmpc_single", "kmpc_master", "kmpc_masked", "kmpc_omp_task_begin_if0",
                       "kmpc_omp_taskwait_deps_51"},
                      name);
}

} // namespace spawnsan
