#include "instrumentation/passes/check/spawn_diversion.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/ir/task_kind.h"
#include "runtime/abi/check.h"

#include <llvm/IR/MDBuilder.h>

namespace spawnsan {
using namespace llvm;

namespace {

Value *headerField(IRBuilderBase &builder, std::size_t offset) {
  GlobalVariable *pointer = declareRuntime(*builder.GetInsertBlock()->getModule(), HOOK(state));
  return builder.CreatePtrAdd(
      builder.CreateLoad(builder.getPtrTy(), builder.CreateThreadLocalAddress(pointer)),
      builder.getInt64(offset));
}

/// The parameters must be passed as `original` takes them, which may depend on its vector extensions.
Function *makeHelper(Function &original, FunctionType *type, const Twine &suffix) {
  Function *helper =
      Function::Create(type, Function::PrivateLinkage, original.getName() + suffix, original.getParent());
  for (const StringRef kept : {"target-cpu", "target-features", "min-legal-vector-width"})
    if (original.hasFnAttribute(kept)) helper->addFnAttr(original.getFnAttribute(kept));
  for (const auto kind : {Attribute::Cold, Attribute::NoInline, Attribute::OptimizeNone})
    helper->addFnAttr(kind);
  helper->setUWTableKind(UWTableKind::Default);
  BasicBlock::Create(original.getContext(), "entry", helper);
  return helper;
}

Function *makeCallback(Function &function, StructType *packed) {
  LLVMContext &context = function.getContext();
  Function *callback = makeHelper(
      function, FunctionType::get(Type::getVoidTy(context), PointerType::getUnqual(context), false),
      ".called");
  IRBuilder<> builder(&callback->getEntryBlock());
  SmallVector<Value *> arguments;
  for (const Argument &parameter : function.args())
    arguments.push_back(builder.CreateLoad(
        parameter.getType(), builder.CreateStructGEP(packed, callback->getArg(0), parameter.getArgNo())));
  builder.CreateStore(builder.getInt8(1), headerField(builder, offsetof(HotHeader, isCalledBack)));
  builder.CreateCall(&function, arguments)->setCallingConv(function.getCallingConv());
  builder.CreateRetVoid();
  return callback;
}

Function *makeDiverter(Function &function) {
  StructType *packed = StructType::get(function.getContext(), function.getFunctionType()->params());
  Function *diverter = makeHelper(function, function.getFunctionType(), ".diverted");
  IRBuilder<> builder(&diverter->getEntryBlock());
  Value *arguments = builder.CreateAlloca(packed);
  for (Argument &parameter : diverter->args())
    builder.CreateStore(&parameter, builder.CreateStructGEP(packed, arguments, parameter.getArgNo()));
  Function *callback = makeCallback(function, packed);
  if (taskKindOf(function) == TaskKind::Stage)
    callRuntime(builder, HOOK(divert_stage), diverter->getArg(0), callback, arguments);
  else
    callRuntime(builder, HOOK(divert_child), callback, arguments);
  builder.CreateRetVoid();
  return diverter;
}

} // namespace

void makeDivertible(Function &function) {
  if (taskKindOf(function) == TaskKind::None || !function.getReturnType()->isVoidTy()) return;
  BasicBlock &entry = function.getEntryBlock();
  BasicBlock *body = entry.splitBasicBlock(
      find_if_not(entry, [](Instruction &instruction) { return isa<AllocaInst>(instruction); }), "body");
  entry.back().eraseFromParent();
  const auto addBlock = [&](const Twine &name) {
    return BasicBlock::Create(function.getContext(), name, &function);
  };
  BasicBlock *diverts = addBlock("diverts");
  BasicBlock *leaves = addBlock("leaves");

  IRBuilder<> builder(&entry);
  Value *isSet =
      builder.CreateLoad(builder.getInt8Ty(), headerField(builder, offsetof(HotHeader, divertsSpawns)));
  builder.CreateCondBr(builder.CreateIsNotNull(isSet), diverts, body,
                       MDBuilder(function.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(diverts);
  Value *flag = headerField(builder, offsetof(HotHeader, isCalledBack));
  Value *isCalledBack = builder.CreateLoad(builder.getInt8Ty(), flag);
  builder.CreateStore(builder.getInt8(0), flag);
  builder.CreateCondBr(builder.CreateIsNotNull(isCalledBack), body, leaves);
  builder.SetInsertPoint(leaves);
  builder.CreateCall(makeDiverter(function), SmallVector<Value *>(make_pointer_range(function.args())));
  builder.CreateRetVoid();
}

} // namespace spawnsan
