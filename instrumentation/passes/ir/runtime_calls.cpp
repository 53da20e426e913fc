#include "instrumentation/passes/ir/runtime_calls.h"

#include "runtime/abi/check.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace spawnsan {
using namespace llvm;

FunctionCallee declareRuntime(Module &module, const HookSymbol &hook, FunctionType *type) {
  FunctionCallee callee = module.getOrInsertFunction(hook.name, type);
  auto *function = cast<Function>(callee.getCallee());
  function->setCallingConv(hook.convention);
  if (!hook.mayThrow) function->setDoesNotThrow();
  // The lazy binder would not keep the registers that preserve_most promises, and costs a jump.
  function->addFnAttr(Attribute::NonLazyBind);
  return callee;
}

CallInst *callDeclared(IRBuilderBase &builder, FunctionCallee hook, ArrayRef<Value *> arguments) {
  const auto *function = cast<Function>(hook.getCallee());
  if (!equal(map_to_vector(arguments, [](Value *value) { return value->getType(); }),
             hook.getFunctionType()->params()))
    report_fatal_error("SpawnSan passed the wrong type of argument to " + function->getName());
  CallInst *call = builder.CreateCall(hook, arguments);
  call->setCallingConv(function->getCallingConv());
  return call;
}

StringRef calleeName(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call && isa<Function>(call->getCalledOperand()) ? call->getCalledOperand()->getName() : "";
}

StringRef entryPointOf(const Value &call) {
  StringRef name = calleeName(call);
  return name.consume_front(kRuntimePrefix) ? name : "";
}

bool isRuntimeCall(const Value &value, const HookSymbol &hook) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call && call->getCalledOperand()->getName() == hook.name;
}

bool isSpawnHook(const Value &value) {
  return isRuntimeCall(value, HOOK(detach)) || isRuntimeCall(value, HOOK(child_end)) ||
         isRuntimeCall(value, HOOK(join));
}

} // namespace spawnsan
