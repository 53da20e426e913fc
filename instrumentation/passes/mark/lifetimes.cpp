#include "instrumentation/passes/mark/lifetimes.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/task_kind.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace spawnsan {
using namespace llvm;

namespace {

SmallVector<AllocaInst *> localsOf(Function &function) {
  SmallVector<AllocaInst *> locals;
  for (Instruction &instruction : instructions(function))
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && !isUnchecked(*local))
      locals.push_back(local);
  return locals;
}

void markBefore(Instruction *position, MarkKind kind, AllocaInst &local) {
  IRBuilder<> builder(position);
  const std::uint64_t size = *local.getAllocationSize(local.getDataLayout());
  Mark::insert(builder, kind, &local, builder.getInt64(size), declarationOf(local));
}

bool isBorn(AllocaInst &local) {
  return any_of(local.users(), [](User *user) { return isMark(*user, MarkKind::Birth); });
}

SmallVector<Instruction *> exitsOf(Function &function) {
  SmallVector<Instruction *> exits;
  for (BasicBlock &block : function) {
    if (CallInst *tailCall = block.getTerminatingMustTailCall())
      exits.push_back(tailCall);
    else if (isa<ReturnInst, ResumeInst>(block.getTerminator()))
      exits.push_back(block.getTerminator());
  }
  return exits;
}

/// The copy that a by-value parameter points to becomes an ordinary local.
void copyParametersToLocals(Function &function) {
  for (Argument &parameter : function.args()) {
    if (!parameter.hasByValAttr() || parameter.use_empty()) continue;
    AllocaInst *local = addLocal(function, parameter.getParamByValType(), parameter.getName());
    local->setAlignment(std::max(local->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(local);
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    unchecked(builder.CreateMemCpy(local, local->getAlign(), &parameter, parameter.getParamAlign(),
                                   *local->getAllocationSize(function.getDataLayout())));
  }
}

void markDynamicBirth(AllocaInst &local) {
  // Its death is found by comparing addresses, so the optimiser must not learn the size and move it to the
  // frame.
  IRBuilder<> builder(&local);
  Value *count = builder.CreateZExtOrTrunc(local.getArraySize(), builder.getInt64Ty());
  auto *identity =
      InlineAsm::get(FunctionType::get(count->getType(), count->getType(), false), "", "=r,0", false);
  local.setOperand(0, unchecked(builder.CreateCall(identity, count)));
  builder.SetInsertPoint(local.getNextNode());
  Value *size = builder.CreateMul(
      count, builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
  Mark::insert(builder, MarkKind::DynamicBirth, &local, size, declarationOf(local));
}

void markDynamicDeaths(Function &function, Instruction *start, ArrayRef<Instruction *> exits) {
  const auto markBelow = [](Value *stackPointer, Instruction *position) {
    IRBuilder<> builder(position);
    Mark::insert(builder, MarkKind::DynamicDeath, stackPointer, builder.getInt64(0));
  };
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::stackrestore)
      markBelow(call->getArgOperand(0), call);
  Value *atEntry = IRBuilder<>(start).CreateStackSave();
  for (Instruction *exit : exits) markBelow(atEntry, exit);
}

} // namespace

void markBlockLifetimes(Function &function, const SourceFacts &facts) {
  DenseMap<DeclarationId, SmallVector<AllocaInst *>> guarded;
  const bool hasGuards =
      !markersIn(function, Marker::BlockBegin).empty() || !markersIn(function, Marker::BlockEnd).empty();
  for (AllocaInst *local : localsOf(function)) {
    if (!local->isStaticAlloca()) continue;
    for (User *user : to_vector(local->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        markBefore(marker->getIntrinsicID() == Intrinsic::lifetime_start ? marker->getNextNode() : marker,
                   marker->getIntrinsicID() == Intrinsic::lifetime_start ? MarkKind::Birth : MarkKind::Death,
                   *local);
    if (!hasGuards || isBorn(*local)) continue;
    if (const auto variable = facts.variable(declarationOf(*local)); variable && variable->blockGuard != 0)
      guarded[variable->blockGuard].push_back(local);
  }
  for (CallBase *call : markersIn(function, Marker::BlockLiteral)) {
    if (auto *literal = dyn_cast<AllocaInst>(getUnderlyingObject(call->getArgOperand(1)));
        literal && literal->isStaticAlloca() && !isBorn(*literal))
      guarded[declarationOf(*cast<AllocaInst>(call->getArgOperand(0)))].push_back(literal);
    call->eraseFromParent();
  }
  for (const auto &[marker, kind] :
       {std::pair{Marker::BlockBegin, MarkKind::Birth}, {Marker::BlockEnd, MarkKind::Death}}) {
    for (CallBase *call : markersIn(function, marker)) {
      for (AllocaInst *local : guarded.lookup(declarationOf(*cast<AllocaInst>(call->getArgOperand(0)))))
        markBefore(call, kind, *local);
      call->eraseFromParent();
    }
  }
}

void markFrameLifetimes(Function &function) {
  copyParametersToLocals(function);
  // A stage's temporaries are its child's to destroy.
  const auto exits =
      taskKindOf(function) == TaskKind::Stage ? SmallVector<Instruction *>() : exitsOf(function);
  BasicBlock &entry = function.getEntryBlock();
  Instruction *start = &*find_if(entry, [](Instruction &instruction) {
    return !isa<AllocaInst>(instruction) || !cast<AllocaInst>(instruction).isStaticAlloca();
  });

  SmallVector<AllocaInst *> dynamic;
  for (AllocaInst *local : localsOf(function)) {
    if (!local->isStaticAlloca()) {
      dynamic.push_back(local);
      continue;
    }
    const bool hasBlock = isBorn(*local);
    if (hasBlock && any_of(local->users(), IsaPred<LifetimeIntrinsic>)) continue;
    // Even one that a guard covers, since a jump into its block passes the guard by.
    markBefore(local->comesBefore(start) ? start : local->getNextNode(), MarkKind::Birth, *local);
    if (hasBlock) continue;
    for (Instruction *exit : exits) markBefore(exit, MarkKind::Death, *local);
  }
  if (dynamic.empty()) return;
  markDynamicDeaths(function, start, exits);
  for (AllocaInst *local : dynamic) markDynamicBirth(*local);
}

} // namespace spawnsan
