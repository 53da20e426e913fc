#include "instrumentation/passes/ir/private_locals.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/rules.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {
using namespace llvm;

bool keepsPrivate(const Use &use) {
  const User *user = use.getUser();
  // An atomic's mark always stays, and so its object needs a birth.
  if (const auto *access = dyn_cast<Instruction>(user); access && access->isAtomic()) return false;
  if (isa<StoreInst>(user)) return use.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (isa<LoadInst, ICmpInst, MemIntrinsic, LifetimeIntrinsic>(user)) return true;
  const auto *call = dyn_cast<CallBase>(user);
  return call && call->isArgOperand(&use) && call->isByValArgument(call->getArgOperandNo(&use));
}

std::optional<SmallVector<CallInst *>> marksIfPrivate(AllocaInst &local) {
  SmallVector<CallInst *> marks;
  SmallSetVector<Value *, 16> pointers;
  pointers.insert(&local);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const Use &use : pointers[next]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(use.getUser()))
        pointers.insert(use.getUser());
      else if (const auto mark = Mark::of(*use.getUser()); mark && !mark->synchronises())
        marks.push_back(mark->call);
      else if (!keepsPrivate(use))
        return std::nullopt;
    }
  }
  // A mark on a pointer that may also point elsewhere has to stay, and then the local needs its birth.
  const auto pointsElsewhere = [&](Value *operand) {
    return operand->getType()->isPointerTy() && !pointers.contains(operand);
  };
  for (Value *pointer : pointers)
    if (any_of(cast<User>(pointer)->operand_values(), pointsElsewhere)) return std::nullopt;
  return marks;
}

bool dropMarksOfPrivateLocals(Function &function) {
  SmallVector<CallInst *> needless;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    const auto marks = local ? marksIfPrivate(*local) : std::nullopt;
    if (marks) needless.append(*marks);
  }
  for (CallInst *mark : needless) {
    noteUse(Rule::PrivateLocal, *mark);
    mark->eraseFromParent();
  }
  return !needless.empty();
}

} // namespace spawnsan
