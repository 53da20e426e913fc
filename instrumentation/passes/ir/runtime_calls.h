// Emits calls to the hooks that runtime/abi declares. A hook's name, types and calling convention all come
// from its declaration, so `callRuntime(builder, HOOK(join), region)` compiles only if it fits
// `__spawnsan_join`.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <type_traits>

/// Describes the function or variable `__spawnsan_<name>`.
#define HOOK(name) spawnsan::describe("__spawnsan_" #name, static_cast<decltype(&__spawnsan_##name)>(nullptr))

namespace spawnsan {

inline constexpr llvm::StringLiteral kRuntimePrefix = "__spawnsan_";

struct HookSymbol {
  llvm::StringLiteral name;
  bool mayThrow = false;
  llvm::CallingConv::ID convention = llvm::CallingConv::C;
};

template <class Result, class... Parameters> struct Hook : HookSymbol {};

template <class T> struct HookVariable {
  llvm::StringLiteral name;
};

template <class Result, class... Parameters, bool kIsNoexcept>
consteval Hook<Result, Parameters...> describe(llvm::StringLiteral name,
                                               Result (* /*hook*/)(Parameters...) noexcept(kIsNoexcept)) {
  return {{name, !kIsNoexcept}};
}

template <class Result, class... Parameters>
consteval Hook<Result, Parameters...>
describe(llvm::StringLiteral name,
         Result(__attribute__((preserve_most)) * /*hook*/)(Parameters...) noexcept) {
  return {{name, false, llvm::CallingConv::PreserveMost}};
}

template <class T>
  requires std::is_object_v<T>
consteval HookVariable<T> describe(llvm::StringLiteral name, T * /*variable*/) {
  return {name};
}

/// How a T is kept in memory.
template <class T> llvm::Type *typeFor(llvm::LLVMContext &context) {
  if constexpr (std::is_void_v<T>)
    return llvm::Type::getVoidTy(context);
  else if constexpr (std::is_pointer_v<T>)
    return llvm::PointerType::getUnqual(context);
  else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
    return llvm::Type::getIntNTy(context, 8 * sizeof(T));
  else
    return llvm::ArrayType::get(llvm::Type::getInt8Ty(context), sizeof(T));
}

/// A narrower integer would need an attribute that says how it is extended.
template <class T>
concept FillsRegister =
    std::is_pointer_v<T> || ((std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) >= sizeof(int));

/// A value in the IR, or a constant of the parameter's own type.
template <FillsRegister Parameter> class HookArgument {
public:
  // NOLINTBEGIN(google-explicit-constructor): arguments convert as in a call
  HookArgument(llvm::Value *value) : value_(value) {}
  template <std::convertible_to<Parameter> Number>
    requires(!std::is_pointer_v<Parameter>)
  HookArgument(Number constant) : constant_(static_cast<std::uint64_t>(static_cast<Parameter>(constant))) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] llvm::Value *valueIn(llvm::IRBuilderBase &builder) const {
    return value_
               ? value_
               : builder.CreateTrunc(builder.getInt64(constant_), typeFor<Parameter>(builder.getContext()));
  }

private:
  llvm::Value *value_ = nullptr;
  std::uint64_t constant_ = 0;
};

llvm::FunctionCallee declareRuntime(llvm::Module &module, const HookSymbol &hook, llvm::FunctionType *type);

template <class Result, FillsRegister... Parameters>
  requires std::is_void_v<Result> || FillsRegister<Result>
llvm::FunctionCallee declareRuntime(llvm::Module &module, const Hook<Result, Parameters...> &hook) {
  llvm::LLVMContext &context = module.getContext();
  const std::array<llvm::Type *, sizeof...(Parameters)> types{typeFor<Parameters>(context)...};
  return declareRuntime(module, hook, llvm::FunctionType::get(typeFor<Result>(context), types, false));
}

template <class T> llvm::GlobalVariable *declareRuntime(llvm::Module &module, HookVariable<T> variable) {
  return llvm::cast<llvm::GlobalVariable>(
      module.getOrInsertGlobal(variable.name, typeFor<T>(module.getContext())));
}

/// The types of IR values are known only as the pass runs, so a wrong one stops the compilation there.
llvm::CallInst *callDeclared(llvm::IRBuilderBase &builder, llvm::FunctionCallee hook,
                             llvm::ArrayRef<llvm::Value *> arguments);

template <class Result, class... Parameters>
llvm::CallInst *callRuntime(llvm::IRBuilderBase &builder, const Hook<Result, Parameters...> &hook,
                            std::type_identity_t<HookArgument<Parameters>>... arguments) {
  const std::array<llvm::Value *, sizeof...(Parameters)> values{arguments.valueIn(builder)...};
  return callDeclared(builder, declareRuntime(*builder.GetInsertBlock()->getModule(), hook), values);
}

/// Empty for anything but a direct call.
llvm::StringRef calleeName(const llvm::Value &value);
/// The runtime's entry point that it calls, without the prefix, as `kmpc_omp_task`. Otherwise empty.
llvm::StringRef entryPointOf(const llvm::Value &call);

bool isRuntimeCall(const llvm::Value &value, const HookSymbol &hook);

/// A call to `detach`, `child_end` or `join`.
bool isSpawnHook(const llvm::Value &value);

} // namespace spawnsan
