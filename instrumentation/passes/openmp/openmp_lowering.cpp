#include "instrumentation/passes/openmp/openmp_lowering.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/openmp.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool isOnlyPrinted(Instruction &number) {
  SmallSetVector<Value *, 8> copies;
  copies.insert(&number);
  for (std::size_t next = 0; next < copies.size(); ++next) {
    const bool isVariable = isa<AllocaInst>(copies[next]);
    for (User *user : copies[next]->users()) {
      auto *store = dyn_cast<StoreInst>(user);
      auto *variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
      if (variable && marksIfPrivate(*variable))
        copies.insert(variable);
      else if (isVariable ? isa<LoadInst>(user) : isa<SExtInst, ZExtInst>(user))
        copies.insert(user);
      else if (!isa<LifetimeIntrinsic>(user) &&
               !is_contained({"printf", "__printf_chk", "fprintf", "__fprintf_chk", "_ZNSolsEi"},
                             calleeName(*user)))
        return false;
    }
  }
  return true;
}

bool reachesThreadLocal(Instruction &number) {
  SmallSetVector<Value *, 8> derived;
  derived.insert(&number);
  for (std::size_t next = 0; next < derived.size(); ++next) {
    for (User *user : derived[next]->users()) {
      auto *store = dyn_cast<StoreInst>(user);
      Value *target = store ? getUnderlyingObject(store->getPointerOperand()) : nullptr;
      if (const auto *global = dyn_cast_or_null<GlobalValue>(target); global && global->isThreadLocal())
        return true;
      if (!store)
        derived.insert(user);
      else if (isa<AllocaInst>(target))
        derived.insert(target);
    }
  }
  return false;
}

/// A thread that knows its number is trusted with more. So a number that goes no further than a message is
/// read in another way, and so is one that the thread keeps for later regions.
void divertNumbers(Module &module) {
  Function *query = module.getFunction("omp_get_thread_num");
  if (!query || !query->isDeclaration()) return;
  for (User *user : make_early_inc_range(query->users())) {
    auto *call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledOperand() != query) continue;
    const auto divertTo = [&](Hook<int> hook) {
      // A C program may have declared the routine without a prototype.
      call->setCalledOperand(declareRuntime(module, hook).getCallee());
    };
    if (isOnlyPrinted(*call))
      divertTo(HOOK(openmp_thread_num_to_print));
    else if (reachesThreadLocal(*call))
      divertTo(HOOK(openmp_thread_num_to_keep));
  }
}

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

StringRef calleeName(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call && isa<Function>(call->getCalledOperand()) ? call->getCalledOperand()->getName() : "";
}

void lowerOpenMp(Module &module, const SourceFacts &facts, SimdLoops simdLoops) {
  divertNumbers(module);
  expandDeviceCopies(module);
  if (facts.usesOpenMp()) {
    tidyOpenMpFrames(module);
    for (Function &function : module) {
      if (function.isDeclaration()) continue;
      flagAwaitedTasks(function);
      markSpinWaits(function);
      markOpenMpLoops(function, facts, simdLoops);
    }
    markTurns(module);
  }
  for (Function &function : module) {
    const StringRef name = function.getName();
    const bool isInternal = name.starts_with("__kmpc_") || name.starts_with("__tgt_");
    if (!function.isDeclaration() || !(isInternal || name.starts_with("omp_"))) continue;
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
