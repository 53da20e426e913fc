#include "instrumentation/passes/openmp/known_branches.h"

namespace spawnsan {
using namespace llvm;

namespace {

/// Such as a parameter that is never assigned to, and whose address is not taken.
bool isSetOnce(const Value *variable) {
  if (!isa<AllocaInst>(variable)) return false;
  unsigned stores = 0;
  return all_of(variable->users(), [&](const User *user) {
    const auto *store = dyn_cast<StoreInst>(user);
    if (!store) return isa<LoadInst>(user) || cast<Instruction>(user)->isLifetimeStartOrEnd();
    return store->getValueOperand() != variable && store->getParent()->isEntryBlock() && ++stores == 1;
  });
}

bool areAlwaysEqual(const Value *one, const Value *other) {
  const auto *first = dyn_cast<Instruction>(one);
  const auto *second = dyn_cast<Instruction>(other);
  if (!first || !second) return one == other;
  if (!first->isSameOperationAs(second)) return false;
  if (isa<LoadInst>(first))
    return first->getOperand(0) == second->getOperand(0) && isSetOnce(first->getOperand(0));
  return isa<CmpInst, BinaryOperator, CastInst>(first) &&
         std::equal(first->value_op_begin(), first->value_op_end(), second->value_op_begin(), areAlwaysEqual);
}

const Value *conditionOf(const Instruction &terminator) {
  const auto *branch = dyn_cast<BranchInst>(&terminator);
  return branch && branch->isConditional() ? branch->getCondition() : nullptr;
}

} // namespace

KnownBranches::KnownBranches(const BasicBlock &start, const DominatorTree &dominators) {
  for (const DomTreeNode *node = dominators.getNode(&start); node; node = node->getIDom()) {
    const BasicBlock *from = node->getBlock()->getSinglePredecessor();
    if (const Value *condition = from ? conditionOf(*from->getTerminator()) : nullptr)
      taken_.emplace_back(condition, from->getTerminator()->getSuccessor(0) == node->getBlock() ? 0 : 1);
  }
}

bool KnownBranches::canGo(const Instruction &terminator, unsigned successor) const {
  const Value *condition = conditionOf(terminator);
  return !condition || none_of(taken_, [&](const auto &known) {
    return known.second != successor && areAlwaysEqual(known.first, condition);
  });
}

} // namespace spawnsan
