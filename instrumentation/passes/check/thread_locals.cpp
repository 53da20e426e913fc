#include "instrumentation/passes/check/thread_locals.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "instrumentation/passes/parallel/migration.h"
#include "runtime/abi/check.h"
#include "runtime/abi/strands.h"

#include <llvm/ADT/SetVector.h>

namespace spawnsan {
using namespace llvm;

namespace {

void addFunctionsUsing(Value &value, SetVector<Function *> &functions) {
  for (User *user : value.users()) {
    if (auto *instruction = dyn_cast<Instruction>(user))
      functions.insert(instruction->getFunction());
    else if (isa<ConstantExpr>(user))
      addFunctionsUsing(*user, functions);
  }
}

} // namespace

void refetchAcrossSpawns(Module &module) {
  if (!module.getFunction(HOOK(detach).name)) return;
  for (Function *accessor : refetchThreadLocals(module)) setEffect(*accessor, Effect::None);
}

void markWorkersDistinct(Module &module) {
  SetVector<Function *> users;
  for (GlobalVariable &variable : module.globals())
    if (variable.isThreadLocal() && !variable.getName().starts_with(kRuntimePrefix))
      addFunctionsUsing(variable, users);
  // Which worker's list a fresh block came from makes no difference.
  if (Function *enter = module.getFunction(HOOK(pool_enter).name))
    for (User *user : enter->users())
      if (const auto *isPerWorker = dyn_cast<ConstantInt>(cast<CallBase>(user)->getArgOperand(0));
          isPerWorker && isPerWorker->isOne())
        users.remove(cast<CallBase>(user)->getFunction());
  for (Function *function : users) {
    GlobalVariable *flag = declareRuntime(module, HOOK(worker_is_distinct));
    flag->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.CreateStore(builder.getInt8(1), builder.CreateThreadLocalAddress(flag));
  }
}

} // namespace spawnsan
