#include "instrumentation/passes/mark/access_marker.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "runtime/platform/target.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// What va_arg reads is the call's own copy, at an address that no birth has cleared.
bool isVariadicArgumentArea(const Value *object) {
  const auto *load = dyn_cast<LoadInst>(object);
  const auto *field = load ? dyn_cast<GEPOperator>(load->getPointerOperand()) : nullptr;
  const auto *owner = field ? dyn_cast<StructType>(field->getSourceElementType()) : nullptr;
  return owner && owner->hasName() && owner->getName().starts_with(platform::kVaListType);
}

bool isOnlyAccessed(const Value &address) {
  return all_of(address.uses(), [](const Use &use) {
    const User &user = *use.getUser();
    const auto *call = dyn_cast<IntrinsicInst>(&user);
    if (isa<GEPOperator>(user) || (call && call->getIntrinsicID() == Intrinsic::threadlocal_address))
      return isOnlyAccessed(user);
    return keepsPrivate(use);
  });
}

/// If no code has the address of a thread-local variable, each worker can reach only its own.
bool staysWithItsWorker(const GlobalVariable &variable) {
  const StringRef name = variable.getName();
  const bool isInFunction = name.starts_with("_ZZ") || name.starts_with("_ZGVZ");
  return name.starts_with("_ZSt") ||
         ((variable.hasLocalLinkage() || isInFunction) && isOnlyAccessed(variable));
}

} // namespace

AccessMarker::AccessMarker(Function &function) {
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *local = dyn_cast<AllocaInst>(&instruction);
        local && (isUnchecked(*local) || marksIfPrivate(*local)))
      privateLocals_.insert(local);
}

void AccessMarker::mark(IRBuilderBase &builder, MarkKind kind, Value *address, Value *size) const {
  if (address->getType()->getPointerAddressSpace() != 0) return;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  if (!all_of(objects, [&](const Value *object) { return cannotRace(object); }))
    Mark::insert(builder, kind, address, size);
}

void AccessMarker::mark(IRBuilderBase &builder, MarkKind kind, Value *address, Type *type) const {
  mark(builder, kind, address,
       builder.getInt64(builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type)));
}

bool AccessMarker::cannotRace(const Value *object) const {
  if (const auto *call = dyn_cast<IntrinsicInst>(object);
      call && call->getIntrinsicID() == Intrinsic::threadlocal_address)
    object = call->getArgOperand(0);
  if (const auto *global = dyn_cast<GlobalVariable>(object))
    return global->isConstant() || (global->isThreadLocal() && staysWithItsWorker(*global)) ||
           global->getName().starts_with("__llvm_gcov") || global->getName().starts_with("__profc_");
  if (const auto *call = dyn_cast<CallBase>(object))
    return call->getCalledOperand()->getName() == "__errno_location";
  return privateLocals_.contains(object) || isVariadicArgumentArea(object);
}

} // namespace spawnsan
