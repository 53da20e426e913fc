#include "instrumentation/passes/optimise/cursors.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace spawnsan {
using namespace llvm;
using namespace PatternMatch;

namespace {

/// An invariant plus `scale` times a variable of the loop.
struct Term {
  PHINode *variable = nullptr;
  std::int64_t scale = 1;
  SCEVTypes widening = scUnknown;
};

std::optional<Term> termOf(const SCEV *expression, const Loop &loop, ScalarEvolution &evolution) {
  Term term;
  while (isa<SCEVAddExpr, SCEVMulExpr>(expression)) {
    const auto variants = to_vector(make_filter_range(expression->operands(), [&](const SCEV *operand) {
      return !evolution.isLoopInvariant(operand, &loop);
    }));
    if (variants.size() != 1) return std::nullopt;
    if (isa<SCEVMulExpr>(expression)) {
      const auto *factor = dyn_cast<SCEVConstant>(expression->operands().front());
      if (!factor || expression->operands().size() != 2 ||
          MulOverflow(term.scale, factor->getAPInt().getSExtValue(), term.scale) != 0)
        return std::nullopt;
    }
    expression = variants.front();
  }
  if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(expression)) {
    term.widening = expression->getSCEVType();
    expression = expression->operands().front();
  }
  const auto *unknown = dyn_cast<SCEVUnknown>(expression);
  term.variable = unknown ? dyn_cast<PHINode>(unknown->getValue()) : nullptr;
  return term.variable && term.variable->getParent() == loop.getHeader() ? std::optional(term) : std::nullopt;
}

/// Zero, unless there is no condition or it is as `holds` says.
struct Step {
  std::int64_t size = 0;
  Value *condition = nullptr;
  bool holds = true;
};

Step stepBy(Value *offset) {
  const APInt *constant = nullptr;
  Step step;
  if (match(offset, m_ZExtOrSExt(m_Value(step.condition))))
    return step.condition->getType()->isIntegerTy(1) ? Step{isa<ZExtInst>(offset) ? 1 : -1, step.condition}
                                                     : Step{};
  if (match(offset, m_Select(m_Value(step.condition), m_Zero(), m_APInt(constant))))
    step.holds = false;
  else if (!match(offset, m_Select(m_Value(step.condition), m_APInt(constant), m_Zero())) &&
           !match(offset, m_APInt(constant)))
    return {};
  if (constant->isSignedIntN(32)) step.size = constant->getSExtValue();
  return step;
}

class StepFinder {
public:
  StepFinder(const Term &term, const BasicBlock &block, const Loop &loop, const DominatorTree &dominators)
      : term_(term), block_(block), loop_(loop), dominators_(dominators) {}

  /// Zero if the variable is no cursor.
  std::int64_t find() {
    const BasicBlock *latch = loop_.getLoopLatch();
    return staysOrSteps(term_.variable->getIncomingValueForBlock(latch), hasRunBy(latch), 0) ? step_ : 0;
  }

private:
  static constexpr unsigned kMaxDepth = 6;

  bool hasRunBy(const BasicBlock *block) const { return dominators_.dominates(&block_, block); }

  /// Whether the block runs in each iteration that goes round with this value of the condition.
  bool runsIf(const Value *condition, bool holds) const {
    const BasicBlock *above = block_.getSinglePredecessor();
    const auto *branch = above ? dyn_cast<BranchInst>(above->getTerminator()) : nullptr;
    return branch && branch->isConditional() && dominators_.dominates(above, loop_.getLoopLatch()) &&
           none_of(loop_.getSubLoops(), [&](const Loop *inner) { return inner->contains(above); }) &&
           isImpliedCondition(condition, branch->getCondition(), block_.getDataLayout(), holds) ==
               (branch->getSuccessor(0) == &block_);
  }

  bool staysOrSteps(Value *next, bool hasRun, unsigned depth) {
    if (next == term_.variable) return true;
    auto *instruction = dyn_cast<Instruction>(next);
    if (!instruction || !loop_.contains(instruction) || depth == kMaxDepth) return false;
    if (auto *select = dyn_cast<SelectInst>(instruction))
      return staysOrSteps(select->getTrueValue(), hasRun || runsIf(select->getCondition(), true),
                          depth + 1) &&
             staysOrSteps(select->getFalseValue(), hasRun || runsIf(select->getCondition(), false),
                          depth + 1);
    if (auto *merge = dyn_cast<PHINode>(instruction))
      return merge->getParent() != loop_.getHeader() && all_of(merge->incoming_values(), [&](const Use &use) {
               return staysOrSteps(use, hasRun || hasRunBy(merge->getIncomingBlock(use)), depth + 1);
             });
    const Step step = stepOf(*instruction);
    return step.size != 0 && (hasRun || (step.condition && runsIf(step.condition, step.holds))) &&
           is_contained({std::int64_t{0}, step.size}, std::exchange(step_, step.size));
  }

  [[nodiscard]] Step stepOf(Instruction &instruction) const {
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
      if (address->getPointerOperand() != term_.variable || address->getNumIndices() != 1) return {};
      Step step = stepBy(address->getOperand(1));
      step.size *= static_cast<std::int64_t>(
          instruction.getDataLayout().getTypeAllocSize(address->getSourceElementType()));
      return step;
    }
    Value *offset = nullptr;
    if (!match(&instruction, m_c_Add(m_Specific(term_.variable), m_Value(offset)))) return {};
    const Step step = stepBy(offset);
    // A narrow index that wrapped round would jump.
    const bool mayWrap =
        (term_.widening == scSignExtend && !instruction.hasNoSignedWrap()) ||
        (term_.widening == scZeroExtend && (step.size < 0 || !instruction.hasNoUnsignedWrap()));
    return mayWrap ? Step{} : step;
  }

  const Term &term_;
  const BasicBlock &block_;
  const Loop &loop_;
  const DominatorTree &dominators_;
  std::int64_t step_ = 0;
};

} // namespace

std::optional<Cursor> findCursor(const SCEV *address, const BasicBlock &block, const Loop &loop,
                                 const DominatorTree &dominators, ScalarEvolution &evolution) {
  const auto term = termOf(address, loop, evolution);
  std::int64_t step = 0;
  if (!term || MulOverflow(StepFinder(*term, block, loop, dominators).find(), term->scale, step) != 0 ||
      step == 0)
    return std::nullopt;
  ValueToSCEVMapTy initial;
  initial[term->variable] =
      evolution.getSCEV(term->variable->getIncomingValueForBlock(loop.getLoopPreheader()));
  return Cursor{SCEVParameterRewriter::rewrite(address, evolution, initial), step};
}

} // namespace spawnsan
