#include "instrumentation/passes/outline/cilk5_procedures.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/marker_places.h"
#include "runtime/abi/cilk5_procedures.h"

#include <llvm/IR/InstIterator.h>

namespace spawnsan {
using namespace llvm;

namespace {

CallBase *entryOf(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (isRuntimeCall(instruction, HOOK(cilk5_enter))) return cast<CallBase>(&instruction);
  return nullptr;
}

class Procedure {
public:
  explicit Procedure(CallBase &entry)
      : function_(*entry.getFunction()), state_(entry.getArgOperand(0)), lock_(entry.getArgOperand(1)) {}

  void lower() {
    SmallVector<CallBase *> pauses = markersIn(function_, Marker::TaskEnd);
    pauses.append(markersIn(function_, Marker::Sync));
    // Each of these puts its code next to the marker, and so ahead of what the one before put there.
    if (Value *region = onlyRegionVariable())
      for (CallBase *pause : pauses) returnIfAborted(*pause, region);
    for (CallBase *detach : markersIn(function_, Marker::DetachHere)) passOn(*detach);
    if (isa<ConstantPointerNull>(lock_)) return;
    for (CallBase *pause : pauses) callOnLock("lock", BuilderAfter(*pause));
    for (CallBase *sync : markersIn(function_, Marker::SyncAtReturn)) callOnLock("lock", BuilderAfter(*sync));
    for (const Marker marker : {Marker::DetachHere, Marker::Sync, Marker::SyncAtReturn})
      for (CallBase *call : markersIn(function_, marker)) callOnLock("unlock", IRBuilder<>(call));
    lockChildrensUpdates();
  }

private:
  /// The front end's own calls have declared the function.
  void callOnLock(StringRef action, IRBuilder<> &&builder) const {
    builder.CreateCall(function_.getParent()->getFunction((kRuntimePrefix + "cilk5_" + action).str()), lock_);
  }

  /// `x += spawn f()` is an inlet too.
  void lockChildrensUpdates() const {
    for (const auto [begin, end] :
         zip_equal(markersIn(function_, Marker::InletBegin), markersIn(function_, Marker::InletEnd))) {
      if (cast<ConstantInt>(begin->getArgOperand(0))->isZero()) continue;
      callOnLock("lock", IRBuilder<>(begin));
      callOnLock("unlock", BuilderAfter(*end));
    }
  }

  /// A procedure of another file, or one behind a pointer, might leave the message for the wrong reader.
  void passOn(CallBase &detach) const {
    auto *call = dyn_cast<CallBase>(detach.getNextNode());
    Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !entryOf(*callee)) return;
    IRBuilder<> builder(&detach);
    Value *aborts = callRuntime(builder, HOOK(cilk5_aborts), state_);
    builder.SetInsertPoint(call);
    callRuntime(builder, HOOK(cilk5_pass_on), state_, aborts);
  }

  /// Null if OpenCilk's keywords have made further regions. Such a procedure runs to its end.
  [[nodiscard]] Value *onlyRegionVariable() const {
    SmallVector<Value *> variables;
    for (CallBase *begin : markersIn(function_, Marker::TaskBegin))
      variables.push_back(getLoadStorePointerOperand(begin->getArgOperand(0)));
    const bool isOne =
        !variables.empty() && all_equal(variables) && markersIn(function_, Marker::LoopBegin).empty();
    return isOne ? variables.front() : nullptr;
  }

  void returnIfAborted(CallBase &pause, Value *regionVariable) const {
    BuilderAfter builder(pause);
    Value *isAborted = builder.CreateIsNotNull(callRuntime(builder, HOOK(cilk5_is_aborted), state_));
    Instruction *end = SplitBlockAndInsertIfThen(isAborted, builder.GetInsertPoint(), /*Unreachable=*/true);
    builder.SetInsertPoint(end);
    builder.SetCurrentDebugLocation(pause.getDebugLoc());
    builder.CreateCall(function_.getParent()->getOrInsertFunction(infoOf(Marker::SyncAtReturn).name,
                                                                  builder.getVoidTy(), builder.getPtrTy()),
                       builder.CreateLoad(builder.getPtrTy(), regionVariable));
    Type *result = function_.getReturnType();
    Instruction *exit =
        result->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(Constant::getNullValue(result));
    end->eraseFromParent();
    if (!isa<ConstantPointerNull>(lock_)) callOnLock("unlock", IRBuilder<>(exit));
  }

  Function &function_;
  Value *state_;
  Value *lock_;
};

} // namespace

void lowerInletsAndAborts(Function &function) {
  if (CallBase *entry = entryOf(function)) Procedure(*entry).lower();
}

} // namespace spawnsan
