#include "instrumentation/passes/mark/library_models.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/mark/model_table.h"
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

/// A file that defines a function with a library's name also defines these two aliases of it.
constexpr StringLiteral kOwnSuffix = ".own";
constexpr StringLiteral kForwarderSuffix = ".modelled";

using Kind = Model::Kind;

bool isPointer(const Type *type) { return type->isPointerTy() && type->getPointerAddressSpace() == 0; }

/// `types` are those of the arguments.
bool fits(const ModelMatch &match, ArrayRef<Type *> types) {
  const Model &model = *match.model;
  if (model.kind == Kind::Routine && match.interface == RoutineInterface::Fortran)
    return !types.empty() && isPointer(types.front()) &&
           is_sorted(types, [](Type *left, Type *right) { return isPointer(left) && !isPointer(right); });
  return types.size() >= model.parameters.size() && all_of(zip(model.parameters, types), [&](auto pair) {
           const auto [parameter, type] = pair;
           if (parameter == Model::Pointer) return isPointer(type);
           if (parameter == Model::LastPointer) return isPointer(types.back());
           if (parameter == Model::AnyWord) return type->isIntOrPtrTy();
           return parameter == Model::Floating ? type->isFloatingPointTy() : type->isIntegerTy(parameter);
         });
}

/// A returned object's address is no argument, to a model.
SmallVector<ModelMatch, 2> modelsOf(const Function &function, ArrayRef<Type *> types) {
  if (function.hasParamAttribute(0, Attribute::StructRet) && !types.empty()) types = types.drop_front();
  SmallVector<ModelMatch, 2> matches(modelsNamed(function.getName()));
  erase_if(matches, [&](const ModelMatch &match) {
    const Kind kind = match.model->kind;
    return kind == Kind::Harmless || (!function.isDeclaration() && kind != Kind::Inline) ||
           !fits(match, types);
  });
  return matches;
}

/// The names of the C++ library and of intrinsics are reserved. Any other may be the program's own.
bool mayBeProgramsOwn(const Function &function) {
  return !function.isIntrinsic() && !function.getName().starts_with("_Z");
}

/// Null, once the program is linked, unless a checked file defines the function.
Constant *ownDefinitionOf(Function &function) {
  Module &module = *function.getParent();
  if (!mayBeProgramsOwn(function)) return ConstantPointerNull::get(function.getType());
  const std::string name = (function.getName().ltrim('\1') + kOwnSuffix).str();
  Type *byte = Type::getInt8Ty(module.getContext());
  return module.getOrInsertGlobal(name, byte, [&] {
    return new GlobalVariable(module, byte, true, GlobalValue::ExternalWeakLinkage, nullptr, name);
  });
}

void announceOwnDefinition(Function &function) {
  const auto hasHook = [](const ModelMatch &match) { return match.model->kind != Kind::Harmless; };
  if (function.isDeclarationForLinker() || function.isDiscardableIfUnused() || !mayBeProgramsOwn(function) ||
      none_of(modelsNamed(function.getName()), hasHook))
    return;
  for (const StringRef suffix : {kOwnSuffix, kForwarderSuffix})
    GlobalAlias::create(function.getName().ltrim('\1') + suffix, &function)
        ->setVisibility(function.getVisibility());
}

/// A real number becomes the bits of a double.
Value *asWord(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  if (type->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  if (type->isIntegerTy()) return builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
  if (!type->isFloatTy() && !type->isDoubleTy()) return builder.getInt64(0);
  return builder.CreateBitCast(builder.CreateFPExt(value, builder.getDoubleTy()), builder.getInt64Ty());
}

Value *resultOf(IRBuilderBase &builder, CallBase &call) {
  if (call.hasStructRetAttr()) return asWord(builder, call.getArgOperand(0));
  Value *result = call.getType()->isStructTy() ? builder.CreateExtractValue(&call, 0) : &call;
  return result->getType()->isIntOrPtrTy() ? asWord(builder, result) : builder.getInt64(0);
}

Function *declareHook(Module &module, const Model &model, ArrayRef<Value *> arguments) {
  const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  auto *type = FunctionType::get(Type::getVoidTy(module.getContext()), types,
                                 model.kind == Kind::Variadic || model.kind == Kind::Routine);
  auto *hook = cast<Function>(
      module.getOrInsertFunction((kRuntimePrefix + "model_" + model.hook).str(), type).getCallee());
  makeUnobtrusive(*hook);
  // It measures strings.
  hook->setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
  hook->addFnAttr(Attribute::NonLazyBind);
  if (model.kind != Kind::Event) hook->addFnAttr(kAccessHookAttribute);
  return hook;
}

/// A hook takes the program's own definition, the row's parameters and the result. That of a format then
/// takes the other arguments. That of a routine has no parameters, and then takes what RoutineCall describes.
void addHook(CallBase &call, const ModelMatch &match) {
  const Model &model = *match.model;
  IRBuilder<> builder(&call);
  if (model.when == Model::When::After) {
    if (call.isMustTailCall()) return;
    auto *invoke = dyn_cast<InvokeInst>(&call);
    if (invoke && !invoke->getNormalDest()->getSinglePredecessor())
      SplitEdge(invoke->getParent(), invoke->getNormalDest());
    builder.SetInsertPoint(invoke ? &*invoke->getNormalDest()->getFirstInsertionPt() : call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
  }
  SmallVector<Value *> given(drop_begin(call.args(), call.hasStructRetAttr() ? 1 : 0));
  SmallVector<Value *> arguments{ownDefinitionOf(*cast<Function>(call.getCalledOperand()))};
  for (auto [parameter, argument] : zip(model.parameters, given)) {
    if (parameter == Model::Floating)
      arguments.push_back(builder.getInt64(0));
    else if (parameter == Model::AnyWord)
      arguments.push_back(asWord(builder, argument));
    else
      arguments.push_back(parameter == Model::LastPointer ? given.back() : argument);
  }
  arguments.push_back(model.when == Model::When::After ? resultOf(builder, call) : builder.getInt64(0));
  Function *hook = declareHook(*call.getModule(), model, arguments);
  if (model.kind == Kind::Variadic) append_range(arguments, drop_begin(given, model.parameters.size()));
  if (model.kind == Kind::Routine) {
    // What Fortran takes by value are the lengths of its strings.
    if (match.interface == RoutineInterface::Fortran)
      erase_if(given, [](Value *argument) { return !isPointer(argument->getType()); });
    arguments.append({builder.getInt64(static_cast<unsigned>(match.interface)),
                      builder.getInt64(match.precision), builder.getInt64(given.size())});
    for (Value *argument : given) arguments.push_back(asWord(builder, argument));
  }
  builder.CreateCall(hook, arguments);
}

/// The form of a variadic function that takes a va_list, or null.
FunctionCallee listFormOf(Function &function) {
  SmallVector<Type *> types(function.getFunctionType()->params());
  for (const ModelMatch &match : modelsOf(function, types)) {
    if (match.model->kind != Kind::Variadic || match.model->listNames.empty()) continue;
    types.push_back(PointerType::getUnqual(function.getContext()));
    SmallVector<StringRef> names, listNames;
    match.model->names.split(names, ' ');
    match.model->listNames.split(listNames, ' ');
    for (const auto [name, listName] : zip(names, listNames))
      if (name == function.getName().ltrim('\1'))
        return function.getParent()->getOrInsertFunction(
            listName, FunctionType::get(function.getReturnType(), types, false));
  }
  return {};
}

/// One copy serves the whole program, so that pointers to it compare equal. If the program has its own
/// definition, the linker takes that instead.
Function *makeForwarder(Function &function, FunctionCallee target) {
  Module &module = *function.getParent();
  Function *forwarder = Function::Create(function.getFunctionType(), Function::LinkOnceAnyLinkage,
                                         function.getName().ltrim('\1') + kForwarderSuffix, module);
  forwarder->setComdat(module.getOrInsertComdat(forwarder->getName()));
  forwarder->setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
  forwarder->setUWTableKind(UWTableKind::Default);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", forwarder));
  SmallVector<Value *> arguments(make_pointer_range(forwarder->args()));
  const auto forward = [&](FunctionCallee callee) {
    CallInst *call = builder.CreateCall(callee, arguments);
    call->setAttributes(forwarder->getAttributes().removeFnAttributes(module.getContext()));
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    return call;
  };
  if (function.isVarArg()) {
    Value *list = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), sizeof(va_list) / 8));
    // The program's own definition, in a shared library, has no form that takes a va_list.
    auto *own = BasicBlock::Create(module.getContext(), "", forwarder);
    auto *modelled = BasicBlock::Create(module.getContext(), "", forwarder);
    builder.CreateCondBr(builder.CreateIsNotNull(ownDefinitionOf(function)), own, modelled);
    builder.SetInsertPoint(own);
    forward(&function)->setTailCallKind(CallInst::TCK_MustTail);
    builder.SetInsertPoint(modelled);
    builder.CreateIntrinsic(Intrinsic::vastart, builder.getPtrTy(), list);
    arguments.push_back(list);
  }
  forward(target);
  return forwarder;
}

void forwardPointersTo(Function &function) {
  if (!function.isDeclaration() || function.hasExternalWeakLinkage() ||
      modelsOf(function, function.getFunctionType()->params()).empty())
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
  for (Function &function : module) announceOwnDefinition(function);
}

void modelLibraryCalls(Function &function, bool optsOut) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
    auto *call = dyn_cast<CallBase>(instruction);
    const auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (!callee || modelsNamed(callee->getName()).empty()) continue;
    const auto types = map_to_vector(call->args(), [](Value *argument) { return argument->getType(); });
    for (const ModelMatch &match : modelsOf(*callee, types))
      if (!optsOut || match.model->kind == Kind::Event || match.model->kind == Kind::Track)
        addHook(*call, match);
  }
}

bool isAccessHook(const Function &function) { return function.hasFnAttribute(kAccessHookAttribute); }

bool isModelled(const CallBase &call) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!callee || !callee->isDeclaration()) return false;
  const auto isHarmless = [](const ModelMatch &match) { return match.model->kind == Kind::Harmless; };
  const auto types = map_to_vector(call.args(), [](Value *argument) { return argument->getType(); });
  return any_of(modelsNamed(callee->getName()), isHarmless) || !modelsOf(*callee, types).empty();
}

bool isKnownFunction(StringRef symbol) { return !modelsNamed(symbol).empty(); }

} // namespace spawnsan
