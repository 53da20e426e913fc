#include "instrumentation/passes/check/unknown_calls.h"

#include "instrumentation/passes/check/call_outs.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "runtime/platform/function_entries.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

using Pointers = SmallVector<std::pair<Value *, PointerUse>>;

void addHooks(IRBuilderBase &builder, Value *target, Value *callee, ArrayRef<Pointers::value_type> pointers) {
  do {
    std::array<Value *, kPointersPerCallOut> values{};
    values.fill(ConstantPointerNull::get(builder.getPtrTy()));
    std::uint32_t uses = 0;
    for (const auto [index, pointer] : enumerate(pointers.take_front(kPointersPerCallOut))) {
      values[index] = pointer.first;
      uses |= static_cast<std::uint32_t>(pointer.second) << (8 * index);
    }
    callRuntime(builder, HOOK(call_out), target, callee, uses, values[0], values[1], values[2]);
    pointers = pointers.drop_front(std::min<std::size_t>(kPointersPerCallOut, pointers.size()));
  } while (!pointers.empty());
}

void insertUnder(IRBuilderBase &builder, Value *rareCondition, CallBase &call) {
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(rareCondition, &call, /*Unreachable=*/false,
                                MDBuilder(call.getContext()).createUnlikelyBranchWeights()));
  builder.SetCurrentDebugLocation(call.getDebugLoc());
}

class Announcer {
public:
  void guard(CallBase &call, const PointerUses &uses) {
    Pointers pointers;
    for (const auto [argument, use] : zip(call.args(), uses))
      if (isAccess(use)) pointers.emplace_back(argument.get(), use);

    IRBuilder<> builder(&call);
    Value *target = call.getCalledOperand();
    if (auto *function = dyn_cast<Function>(target); function && function->isDeclarationForLinker()) {
      GlobalVariable *callee = calleeFor(*function, !pointers.empty());
      insertUnder(builder, builder.CreateIsNull(builder.CreateLoad(builder.getInt8Ty(), callee)), call);
      return addHooks(builder, callTargetOf(builder, *function), callee, pointers);
    }
    Value *tag = builder.CreateAlignedLoad(
        builder.getInt32Ty(), builder.CreatePtrAdd(target, builder.getInt64(platform::kCheckedTagOffset)),
        Align(1));
    insertUnder(builder, builder.CreateICmpNE(tag, builder.getInt32(platform::kCheckedTag)), call);
    addHooks(builder, target, ConstantPointerNull::get(builder.getPtrTy()), pointers);
  }

private:
  /// The calls without pointers have a Callee of their own, since the runtime can settle them sooner.
  GlobalVariable *calleeFor(Function &function, bool getsPointers) {
    GlobalVariable *&callee = callees_[{&function, getsPointers}];
    if (callee) return callee;
    Constant *bytes = ConstantDataArray::getString(
        function.getContext(), std::string(sizeof(Callee), '\0') + function.getName().ltrim('\1').str());
    callee = new GlobalVariable(*function.getParent(), bytes->getType(), /*isConstant=*/false,
                                GlobalValue::PrivateLinkage, bytes, "spawnsan.callee");
    callee->setAlignment(Align::Of<Callee>());
    return callee;
  }

  DenseMap<std::pair<Function *, unsigned>, GlobalVariable *> callees_;
};

} // namespace

void announceUnknownCalls(Module &module) {
  Announcer announcer;
  for (Function &function : module) {
    if (function.isDeclarationForLinker()) continue;
    if (!function.hasLocalLinkage() || function.hasAddressTaken())
      function.setPrologueData(
          ConstantInt::get(Type::getInt64Ty(module.getContext()), platform::kCheckedPrologue));
    if (!function.hasFnAttribute(kMarkedAttribute)) continue;
    SmallVector<std::pair<CallBase *, PointerUses>> calls;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (auto uses = notedUses(*call); uses && effectOf(*call) != Effect::None)
          calls.emplace_back(call, std::move(*uses));
    // From the end, so that splitting a block moves few instructions.
    for (const auto &[call, uses] : reverse(calls)) announcer.guard(*call, uses);
  }
}

bool isGuessHook(const CallBase &call) {
  return isRuntimeCall(call, HOOK(call_out)) || isRuntimeCall(call, HOOK(assembly_uses));
}

Value *callTargetOf(IRBuilderBase &builder, Function &function) {
  auto *type = FunctionType::get(builder.getPtrTy(), builder.getPtrTy(), /*isVarArg=*/false);
  return builder.CreateCall(InlineAsm::get(type, platform::kCallTargetAssembly,
                                           platform::kCallTargetConstraints, /*hasSideEffects=*/false),
                            &function);
}

} // namespace spawnsan
