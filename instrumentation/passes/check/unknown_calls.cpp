#include "instrumentation/passes/check/unknown_calls.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/mark/library_models.h"
#include "runtime/abi/check.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool passesPointerToUnknown(const CallBase &call) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  const auto isPointer = [](const Value *argument) {
    const auto *global = dyn_cast<GlobalVariable>(argument);
    return argument->getType()->isPointerTy() && !isa<ConstantData>(argument) &&
           !(global && global->isConstant());
  };
  return callee && callee->isDeclaration() && !callee->isIntrinsic() && any_of(call.args(), isPointer) &&
         !callee->getName().starts_with(kRuntimePrefix) && !isKnownFunction(callee->getName());
}

} // namespace

void announceUnknownCalls(Module &module) {
  IRBuilder<> builder(module.getContext());
  DenseMap<Value *, Constant *> names;
  std::string defined;
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->isDeclaration() || !function->hasFnAttribute(kMarkedAttribute)) continue;
    if (!function->isDiscardableIfUnused()) defined.append(function->getName().ltrim('\1')).push_back('\0');
    for (Instruction *instruction : to_vector(make_pointer_range(instructions(*function)))) {
      auto *call = dyn_cast<CallBase>(instruction);
      if (!call || !passesPointerToUnknown(*call)) continue;
      builder.SetInsertPoint(call);
      Value *isListing = builder.CreateLoad(builder.getInt8Ty(), declareRuntime(module, HOOK(lists_calls)));
      builder.SetInsertPoint(
          SplitBlockAndInsertIfThen(builder.CreateIsNotNull(isListing), call, false,
                                    MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
      Constant *&name = names[call->getCalledOperand()];
      if (!name) name = builder.CreateGlobalString(call->getCalledOperand()->getName().ltrim('\1'));
      callRuntime(builder, HOOK(calls), name);
    }
  }
  Function *constructor = createSanitizerCtor(module, "spawnsan.defines");
  builder.SetInsertPoint(constructor->getEntryBlock().getTerminator());
  callRuntime(builder, HOOK(defines), builder.CreateGlobalString(defined));
  // After the constructor that starts the checker.
  appendToGlobalCtors(module, constructor, /*Priority=*/1);
}

} // namespace spawnsan
