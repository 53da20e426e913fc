#include "instrumentation/passes/mark/library_models.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/library_types.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr StringLiteral kAccessHookAttribute = "spawnsan-access-hook";

enum class When : std::uint8_t { Before, After };
enum class Kind : std::uint8_t { Access, Variadic, Event, Harmless };

/// The width of an integer, or one of these.
enum Parameter : std::uint8_t { Pointer = 0, Floating = 255 };

template <class T> constexpr std::uint8_t parameterFor() {
  if (std::is_pointer_v<T>) return Pointer;
  if (std::is_same_v<T, Real>) return Floating;
  return std::is_same_v<T, bool> ? 1 : 8 * sizeof(T); // NOLINT(bugprone-sizeof-expression)
}

template <class Function, class... More> struct Signature;
template <class... Types, class... More> struct Signature<void(Types...), More...> {
  static constexpr std::array<std::uint8_t, sizeof...(Types) + sizeof...(More)> kParameters{
      parameterFor<Types>()..., parameterFor<More>()...};
};

struct Model {
  Kind kind;
  When when;
  StringRef hook;
  StringRef names;
  ArrayRef<std::uint8_t> parameters;
  StringRef listNames; ///< Of a variadic row: the same functions, in their forms that take a va_list.
};

using Char = char;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists
#define ROW(kind, when, id, names, listNames, ...)                                                           \
  {Kind::kind, When::when, id, names, Signature<void __VA_ARGS__>::kParameters, listNames},
#define ACCESS(when, id, names, parameters, ...) ROW(Access, when, #id, names, "", parameters)
#define EVENT(when, id, names, parameters, ...) ROW(Event, when, #id, names, "", parameters)
#define TEXT(when, id, names, wideNames, parameters, ...)                                                    \
  ROW(Access, when, #id, names, "", parameters) ROW(Access, when, "wide_" #id, wideNames, "", parameters)
#define FORMAT(id, names, listNames, parameters, ...)                                                        \
  ROW(Variadic, Before, #id, names, listNames, parameters)                                                   \
  ROW(Access, Before, "list_" #id, listNames, "", parameters, void *)
#define HARMLESS(names) ROW(Harmless, Before, "", names, "", ())
// NOLINTEND(bugprone-macro-parentheses)
constexpr Model kModels[] = {
#include "runtime/abi/library_calls.def"
};

SmallVector<const Model *, 2> modelsNamed(StringRef symbol) {
  static const auto kIndex = [] {
    StringMap<SmallVector<const Model *, 2>> exact;
    std::vector<std::pair<StringRef, const Model *>> prefixes;
    for (const Model &model : kModels) {
      for (StringRef name : split(model.names, ' ')) {
        if (name.consume_back("*"))
          prefixes.emplace_back(name, &model);
        else
          exact[name].push_back(&model);
      }
    }
    return std::pair(exact, prefixes);
  }();
  symbol = symbol.ltrim('\1');
  auto models = kIndex.first.lookup(symbol);
  for (const auto &[prefix, model] : kIndex.second)
    if (symbol.starts_with(prefix)) models.push_back(model);
  return models;
}

bool fits(const Model &model, ArrayRef<Type *> types) {
  return types.size() >= model.parameters.size() && all_of(zip(model.parameters, types), [](auto pair) {
           const auto [parameter, type] = pair;
           if (parameter == Pointer) return type == PointerType::getUnqual(type->getContext());
           return parameter == Floating ? type->isFloatingPointTy() : type->isIntegerTy(parameter);
         });
}

/// `types` are those of the arguments.
SmallVector<const Model *, 2> modelsOf(const Function &function, ArrayRef<Type *> types) {
  if (!function.isDeclaration()) return {};
  auto models = modelsNamed(function.getName());
  erase_if(models, [&](const Model *model) { return model->kind == Kind::Harmless || !fits(*model, types); });
  return models;
}

Value *resultOf(IRBuilderBase &builder, CallBase &call) {
  Value *result = call.getType()->isStructTy() ? builder.CreateExtractValue(&call, 0) : &call;
  if (result->getType()->isPointerTy()) return builder.CreatePtrToInt(result, builder.getInt64Ty());
  return result->getType()->isIntegerTy() ? builder.CreateSExtOrTrunc(result, builder.getInt64Ty())
                                          : builder.getInt64(0);
}

Function *declareHook(Module &module, const Model &model, ArrayRef<Value *> arguments) {
  const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  auto *type = FunctionType::get(Type::getVoidTy(module.getContext()), types, model.kind == Kind::Variadic);
  auto *hook = cast<Function>(
      module.getOrInsertFunction((kRuntimePrefix + "model_" + model.hook).str(), type).getCallee());
  makeUnobtrusive(*hook);
  // It measures strings.
  hook->setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
  hook->addFnAttr(Attribute::NonLazyBind);
  if (model.kind != Kind::Event) hook->addFnAttr(kAccessHookAttribute);
  return hook;
}

void addHook(CallBase &call, const Model &model) {
  IRBuilder<> builder(&call);
  if (model.when == When::After) {
    if (call.isMustTailCall()) return;
    auto *invoke = dyn_cast<InvokeInst>(&call);
    if (invoke && !invoke->getNormalDest()->getSinglePredecessor())
      SplitEdge(invoke->getParent(), invoke->getNormalDest());
    builder.SetInsertPoint(invoke ? &*invoke->getNormalDest()->getFirstInsertionPt() : call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
  }
  SmallVector<Value *> arguments;
  for (const auto [parameter, argument] : zip(model.parameters, call.args()))
    arguments.push_back(parameter == Floating ? builder.getInt64(0) : argument.get());
  arguments.push_back(model.when == When::After ? resultOf(builder, call) : builder.getInt64(0));
  Function *hook = declareHook(*call.getModule(), model, arguments);
  if (model.kind == Kind::Variadic) append_range(arguments, drop_begin(call.args(), model.parameters.size()));
  builder.CreateCall(hook, arguments);
}

/// The form of a variadic function that takes a va_list, or null.
FunctionCallee listFormOf(Function &function) {
  SmallVector<Type *> types(function.getFunctionType()->params());
  for (const Model *model : modelsOf(function, types)) {
    if (model->kind != Kind::Variadic) continue;
    types.push_back(PointerType::getUnqual(function.getContext()));
    SmallVector<StringRef> names, listNames;
    model->names.split(names, ' ');
    model->listNames.split(listNames, ' ');
    for (const auto [name, listName] : zip(names, listNames))
      if (name == function.getName().ltrim('\1'))
        return function.getParent()->getOrInsertFunction(
            listName, FunctionType::get(function.getReturnType(), types, false));
  }
  return {};
}

/// One copy serves the whole program, so that pointers to it compare equal.
Function *makeForwarder(Function &function, FunctionCallee target) {
  Module &module = *function.getParent();
  Function *forwarder = Function::Create(function.getFunctionType(), Function::LinkOnceODRLinkage,
                                         function.getName().ltrim('\1') + ".modelled", module);
  forwarder->setComdat(module.getOrInsertComdat(forwarder->getName()));
  forwarder->setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
  forwarder->setUWTableKind(UWTableKind::Default);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", forwarder));
  SmallVector<Value *> arguments(make_pointer_range(forwarder->args()));
  if (function.isVarArg()) {
    arguments.push_back(builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), sizeof(va_list) / 8)));
    builder.CreateIntrinsic(Intrinsic::vastart, builder.getPtrTy(), arguments.back());
  }
  CallInst *call = builder.CreateCall(target, arguments);
  call->setAttributes(forwarder->getAttributes().removeFnAttributes(module.getContext()));
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  return forwarder;
}

void forwardPointersTo(Function &function) {
  if (function.hasExternalWeakLinkage() || modelsOf(function, function.getFunctionType()->params()).empty())
    return;
  const auto takesAddress = [](Use &use) {
    const auto *call = dyn_cast<CallBase>(use.getUser());
    return !call || !call->isCallee(&use);
  };
  if (none_of(function.uses(), takesAddress)) return;
  if (FunctionCallee target = function.isVarArg() ? listFormOf(function) : &function)
    function.replaceUsesWithIf(makeForwarder(function, target), takesAddress);
}

/// Headers give such a body to the optimiser alone, so -O0 would see other accesses than -O2.
bool isOptionalLibraryBody(const Function &function) {
  constexpr std::array<StringLiteral, 5> kStandard{"_ZSt", "_ZNS", "_ZNKS", "_ZNKRS", "_ZNOS"};
  return function.hasAvailableExternallyLinkage() && !function.hasFnAttribute(Attribute::AlwaysInline) &&
         (isKnownFunction(function.getName()) ||
          any_of(kStandard, [&](StringRef prefix) { return function.getName().starts_with(prefix); }));
}

/// libstdc++ updates its reference counts plainly while this flag is set. With workers it never is.
void denySingleThread(Module &module) {
  GlobalVariable *flag = module.getNamedGlobal("__libc_single_threaded");
  if (!flag) return;
  for (User *user : make_early_inc_range(flag->users())) {
    auto *load = dyn_cast<LoadInst>(user);
    if (!load) continue;
    load->replaceAllUsesWith(Constant::getNullValue(load->getType()));
    load->eraseFromParent();
  }
}

} // namespace

void exposeLibraryCalls(Module &module) {
  denySingleThread(module);
  for (Function &function : module)
    if (isOptionalLibraryBody(function)) function.deleteBody();
  for (Function *function : to_vector(make_pointer_range(module))) forwardPointersTo(*function);
}

void modelLibraryCalls(Function &function, bool optsOut) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
    auto *call = dyn_cast<CallBase>(instruction);
    const auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (!callee || !callee->isDeclaration() || callee->isIntrinsic() || Mark::of(*call)) continue;
    const auto types = map_to_vector(call->args(), [](Value *argument) { return argument->getType(); });
    for (const Model *model : modelsOf(*callee, types))
      if (!optsOut || model->kind == Kind::Event) addHook(*call, *model);
  }
}

bool isAccessHook(const Function &function) { return function.hasFnAttribute(kAccessHookAttribute); }

bool isKnownFunction(StringRef symbol) { return !modelsNamed(symbol).empty(); }

} // namespace spawnsan
