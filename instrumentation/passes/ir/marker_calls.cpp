#include "instrumentation/passes/ir/marker_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace spawnsan {
using namespace llvm;

bool isMarker(const Instruction &instruction, Marker marker) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->getName() == StringRef(infoOf(marker).name);
}

SmallVector<CallBase *> markersIn(Function &function, Marker marker) {
  SmallVector<CallBase *> calls;
  if (const Function *callee = function.getParent()->getFunction(infoOf(marker).name))
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledOperand() == callee)
        calls.push_back(call);
  return calls;
}

std::uint64_t taskNumber(const CallBase &marker) {
  const bool begins = isMarker(marker, Marker::TaskBegin) || isMarker(marker, Marker::LoopBegin);
  const Value *number = marker.getArgOperand(begins ? 1 : 0);
  if (const auto *asPointer = dyn_cast<ConstantExpr>(number)) number = asPointer->getOperand(0);
  return cast<ConstantInt>(number)->getZExtValue();
}

void eraseCall(CallBase &call) {
  auto *invoke = dyn_cast<InvokeInst>(&call);
  (invoke ? changeToCall(invoke) : &call)->eraseFromParent();
}

DeclarationId declarationOf(const AllocaInst &storage) {
  const MDNode *node = storage.getMetadata(kLocalDeclarationMetadata);
  return node ? mdconst::extract<ConstantInt>(node->getOperand(0))->getZExtValue() : 0;
}

AllocaInst *addLocal(Function &function, Type *type, const Twine &name) {
  return new AllocaInst(type, 0, name, function.getEntryBlock().begin());
}

} // namespace spawnsan
