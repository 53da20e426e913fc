#include "instrumentation/passes/witness/witness_steps.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/ir/site_tables.h"
#include "instrumentation/passes/ir/task_kind.h"
#include "instrumentation/passes/parallel/migration.h"
#include "runtime/abi/locks.h"
#include "runtime/abi/parallel.h"
#include "runtime/abi/witness.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;
using witness::StepKind;
using witness::ValueType;

namespace {

ValueType typeAccessedBy(Instruction &access) {
  const Type *type = isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : nullptr;
  if (type && type->isIntegerTy()) return ValueType::Integer;
  return type && (type->isFloatTy() || type->isDoubleTy()) ? ValueType::Floating : ValueType::Other;
}

/// As the source of a copy, an argument that is passed by value, a lane of a gather or a scatter, or an
/// atomic that the library carries out.
bool sharesInstruction(Mark mark) {
  Instruction *next = mark.call->getNextNode();
  while (!next->mayReadOrWriteMemory() && !next->isTerminator()) next = next->getNextNode();
  if (const auto following = Mark::of(*next))
    return following->kind == mark.kind || mark.kind == MarkKind::Read;
  const auto *call = dyn_cast<CallBase>(next);
  return call && !isa<IntrinsicInst>(call) &&
         (mark.kind == MarkKind::Read || (mark.synchronises() && !call->isInlineAsm()));
}

/// A schedule covers no OpenMP, and a header's function gets its hooks inside.
bool needsLockHooks(const LockFunction &row) {
  return row.route == LockRoute::Replaced || row.route == LockRoute::Modelled;
}

Instruction *positionAfter(CallBase &call) {
  auto *invoke = dyn_cast<InvokeInst>(&call);
  return invoke ? SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstNonPHI()
                : call.getNextNode();
}

class StepHooks {
public:
  StepHooks(Function &function, SiteTables &tables)
      : function_(function), tables_(tables), builder_(function.getContext()) {}

  void run() {
    for (Instruction *instruction : to_vector(make_pointer_range(instructions(function_)))) {
      builder_.SetInsertPoint(instruction);
      if (const auto mark = Mark::of(*instruction))
        visit(*mark);
      else if (auto *call = dyn_cast<CallBase>(instruction))
        visit(*call);
    }
    if (taskKindOf(function_) == TaskKind::None) bracketBody();
  }

private:
  Value *location() { return tables_.addressOf(tables_.location(*builder_.GetInsertPoint())); }
  Value *null() { return ConstantPointerNull::get(builder_.getPtrTy()); }

  void addStep(StepKind kind, Value *address, Value *size, ValueType type = ValueType::Other,
               bool isShared = false) {
    callRuntime(builder_, HOOK(witness_step), location(), kind, address, size, type, isShared);
  }

  void visit(Mark mark) {
    const auto access = [&](StepKind kind) {
      // An atomic in a function that opts out of checking.
      if (mark.synchronises() && mark.size() == builder_.getInt64(0)) return;
      addStep(kind, mark.address(), mark.size(), typeAccessedBy(*mark.call->getNextNode()),
              sharesInstruction(mark));
    };
    switch (mark.kind) {
    case MarkKind::Read:
      return access(StepKind::Read);
    case MarkKind::Write:
      return access(StepKind::Write);
    case MarkKind::AtomicRead:
      return access(StepKind::AtomicRead);
    case MarkKind::AtomicWrite:
    case MarkKind::AtomicUpdate:
      return access(StepKind::AtomicWrite);
    case MarkKind::Death:
      if (mark.constantSize() != 0) addStep(StepKind::Free, mark.address(), mark.size());
      return;
    case MarkKind::Birth:
    case MarkKind::DynamicBirth:
      callRuntime(builder_, HOOK(witness_birth), mark.address(), mark.size());
      return;
    default:
      return;
    }
  }

  void visit(CallBase &call) {
    const Function *callee = call.getCalledFunction();
    const StringRef name = callee ? callee->getName() : "";
    if (fetchesThreadLocal(call) || name == "__cilkrts_get_worker_number")
      callRuntime(builder_, HOOK(witness_use_thread));
    if (isa<IntrinsicInst>(call) || call.isInlineAsm()) return;
    const bool takesPointer = !call.arg_empty() && call.getArgOperand(0)->getType() == builder_.getPtrTy();
    const bool isReducersOrHeaps = name.starts_with("__spawnsan_reducer") || name == HOOK(frame_release).name;

    if (name == "free" && takesPointer)
      addStep(StepKind::Free, call.getArgOperand(0), builder_.getInt64(0));
    else if (name == "_ZdlPvm" || name == "_ZdaPvm")
      addStep(StepKind::Free, call.getArgOperand(0), call.getArgOperand(1));
    else if (callee && !callee->isDeclarationForLinker())
      callRuntime(builder_, HOOK(witness_call), location());
    else if (!name.starts_with(kRuntimePrefix) || isReducersOrHeaps)
      addStep(StepKind::Call, null(), builder_.getInt64(0));
    if (const LockFunction *row = lockFunctionNamed(name);
        row && needsLockHooks(*row) && !call.isMustTailCall())
      addLockHooks(call, row->use, takesPointer ? call.getArgOperand(0) : null(),
                   row->sharing == LockSharing::Shared);
  }

  void addLockHooks(CallBase &call, LockUse use, Value *lock, bool isShared) {
    if (use != LockUse::Releases)
      callRuntime(builder_, HOOK(witness_lock), lock, builder_.getInt32(isShared ? 1 : 0),
                  builder_.getInt32(use == LockUse::Tries ? 0 : 1));
    builder_.SetInsertPoint(positionAfter(call));
    Value *isReleased = builder_.getInt1(use == LockUse::Releases || use == LockUse::Holds);
    if (use == LockUse::Guards) isReleased = builder_.CreateIsNull(&call);
    if ((use == LockUse::Takes || use == LockUse::Tries) && call.getType()->isIntegerTy())
      isReleased = builder_.CreateIsNotNull(&call);
    callRuntime(builder_, HOOK(witness_unlock), lock, builder_.CreateZExt(isReleased, builder_.getInt32Ty()));
  }

  void bracketBody() {
    builder_.SetInsertPoint(&*function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *entered = callRuntime(builder_, HOOK(witness_enter), location());
    for (BasicBlock &block : function_) {
      if (!isa<ReturnInst>(block.getTerminator()) || block.getTerminatingMustTailCall()) continue;
      builder_.SetInsertPoint(block.getTerminator());
      callRuntime(builder_, HOOK(witness_leave), entered);
    }
  }

  Function &function_;
  SiteTables &tables_;
  IRBuilder<> builder_;
};

} // namespace

void addStepHooks(Module &module, const SourceFacts &facts) {
  SiteTables tables(module, facts);
  for (Function &function : module)
    if (function.hasFnAttribute(kMarkedAttribute)) StepHooks(function, tables).run();
  tables.finish();
}

} // namespace spawnsan
