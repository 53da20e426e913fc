#include "instrumentation/passes/mark/ownership.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/check.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/EscapeEnumerator.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Calls `enter` to emit code at the start, and `leave` at each exit, with the value returned or null.
void bracket(Function &function, function_ref<void(IRBuilderBase &)> enter,
             function_ref<void(IRBuilderBase &, Value *)> leave) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram *scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  enter(builder);
  for (EscapeEnumerator exits(function); IRBuilder<> *exit = exits.Next();) {
    exit->SetCurrentDebugLocation(builder.getCurrentDebugLocation());
    auto *normal = dyn_cast<ReturnInst>(exit->GetInsertPoint());
    leave(*exit, normal ? normal->getReturnValue() : nullptr);
  }
}

enum class Role : bool { Takes, Gives };
enum class Lists : bool { Shared, PerWorker };

/// A row of models/pools.def.
struct PoolFunction {
  StringLiteral name;
  StringLiteral pattern;
  Role role;
  unsigned operand;
  bool isPerWorker;
};

constexpr unsigned kSizeOfType = ~0U;

constexpr PoolFunction kPoolFunctions[] = {
#define POOL(name, symbol, role, operand, lists)                                                             \
  {name, symbol, Role::role, operand, Lists::lists == Lists::PerWorker},
#define SIZE_OF_TYPE(prefix)
#include "runtime/abi/models/pools.def"
};

constexpr StringLiteral kSizePrefixes[] = {
#define POOL(...)
#define SIZE_OF_TYPE(prefix) prefix,
#include "runtime/abi/models/pools.def"
};

const PoolFunction *poolFunctionFor(const Function &function) {
  static const auto kPatterns =
      map_to_vector(kPoolFunctions, [](const PoolFunction &row) { return Regex(row.pattern); });
  // A mangled name cannot be read from its end, where a member such as `renw(size_t)` looks like an operator.
  const DISubprogram *scope = function.getSubprogram();
  for (const auto [row, pattern] : zip(kPoolFunctions, kPatterns))
    if ((!scope || scope->getName().starts_with(row.name)) && pattern.match(function.getName())) return &row;
  return nullptr;
}

Value *sizeOfType(Function &function, unsigned depth = 2) {
  for (const StringRef prefix : kSizePrefixes) {
    StringRef name = function.getName();
    if (std::uint64_t size = 0; name.consume_front(prefix) && !name.consumeInteger(10, size))
      return ConstantInt::get(Type::getInt64Ty(function.getContext()), size);
  }
  if (depth == 0) return nullptr;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
      if (Value *size = sizeOfType(*call->getCalledFunction(), depth - 1)) return size;
  return nullptr;
}

void markPoolFunction(Function &function, const PoolFunction &row) {
  Value *operand = row.operand < function.arg_size() ? function.getArg(row.operand) : nullptr;
  if (row.operand == kSizeOfType) operand = sizeOfType(function);
  if (!operand || operand->getType()->isPointerTy() != (row.role == Role::Gives)) return;
  if (row.role == Role::Gives || row.isPerWorker) {
    // The block's death is charged to the caller's site, and the use of thread-local lists is not.
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
  }
  Value *isPerWorker = ConstantInt::get(Type::getInt32Ty(function.getContext()), row.isPerWorker ? 1 : 0);
  bracket(
      function,
      [&](IRBuilderBase &builder) {
        if (row.role == Role::Gives) callRuntime(builder, HOOK(pool_give), operand, isPerWorker);
        callRuntime(builder, HOOK(pool_enter), isPerWorker);
      },
      [&](IRBuilderBase &builder, Value *block) {
        callRuntime(builder, HOOK(pool_leave), isPerWorker);
        if (row.role == Role::Takes && block) callRuntime(builder, HOOK(pool_take), block, operand);
      });
}

} // namespace

void markOwnership(Function &function) {
  if (const PoolFunction *row = poolFunctionFor(function)) markPoolFunction(function, *row);
}

} // namespace spawnsan
