// Emits calls to what runtime/abi/check.h and runtime/support declare.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace spawnsan {

inline constexpr llvm::StringLiteral kRuntimePrefix = "__spawnsan_";

inline llvm::CallInst *callFunction(llvm::IRBuilderBase &builder, const llvm::Twine &name, llvm::Type *result,
                                    llvm::ArrayRef<llvm::Value *> arguments) {
  const auto types =
      llvm::to_vector(llvm::map_range(arguments, [](llvm::Value *value) { return value->getType(); }));
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(name.str(), llvm::FunctionType::get(result, types, false)), arguments);
}

/// For a function that does not throw. `name` lacks the prefix.
inline llvm::CallInst *callRuntime(llvm::IRBuilderBase &builder, llvm::StringRef name,
                                   llvm::ArrayRef<llvm::Value *> arguments, llvm::Type *result = nullptr) {
  llvm::CallInst *call =
      callFunction(builder, kRuntimePrefix + name, result ? result : builder.getVoidTy(), arguments);
  call->getCalledFunction()->setDoesNotThrow();
  // The lazy binder would not keep the registers that preserve_most promises, and costs a jump.
  call->getCalledFunction()->addFnAttr(llvm::Attribute::NonLazyBind);
  return call;
}

inline bool isRuntimeCall(const llvm::Value &value, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&value);
  llvm::StringRef callee = call ? call->getCalledOperand()->getName() : "";
  return callee.consume_front(kRuntimePrefix) && callee == name;
}

inline bool isSpawnHook(const llvm::Value &value) {
  return isRuntimeCall(value, "detach") || isRuntimeCall(value, "child_end") || isRuntimeCall(value, "join");
}

inline llvm::CallInst *preservingMost(llvm::CallInst *call) {
  call->setCallingConv(llvm::CallingConv::PreserveMost);
  call->getCalledFunction()->setCallingConv(llvm::CallingConv::PreserveMost);
  return call;
}

} // namespace spawnsan
