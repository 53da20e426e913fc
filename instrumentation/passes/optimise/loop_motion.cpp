#include "instrumentation/passes/optimise/loop_motion.h"

#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/optimise/cursors.h"

#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Each exit gets a copy of each sunk check.
constexpr std::size_t kMaxExits = 4;
/// Each sunk check needs a value at every join in the loop, so an interpreter's switch would take quadratic
/// time to compile.
constexpr std::size_t kMaxBlocks = 100;

} // namespace

std::optional<Footprint> LoopMotion::hoist(const Footprint &footprint) {
  if (!hasInvariantShape(footprint)) return std::nullopt;
  std::optional<Footprint> result = footprint;
  if (!findGuards(footprint.position->getParent(), result->guards)) return std::nullopt;

  const bool isInvariant = evolution_.isLoopInvariant(footprint.start, &loop_);
  if (!isInvariant) {
    const SCEVAddRecExpr *progression = asProgression(footprint.start);
    const SCEV *repeats = evolution_.getBackedgeTakenCount(&loop_);
    if (!progression || loop_.getExitingBlock() != loop_.getLoopLatch() ||
        isa<SCEVCouldNotCompute>(repeats) || evolution_.getTypeSizeInBits(repeats->getType()) > 64)
      return std::nullopt;
    result->start = progression->getStart();
    result = result->repeated(progression->getStepRecurrence(evolution_),
                              evolution_.getNoopOrZeroExtend(repeats, footprint.size->getType()), evolution_);
  }
  if (!result || !isKnownBeforeLoop(result->expressions())) return std::nullopt;
  result->position = loop_.getLoopPreheader()->getTerminator();
  result->hasMoved = true;
  noteUse(isInvariant ? Rule::HoistedInvariant : Rule::HoistedRange, *footprint.marks.front());
  return result;
}

bool LoopMotion::findGuards(const BasicBlock *block, SmallVectorImpl<Guard> &guards) const {
  while (block != loop_.getHeader()) {
    const BasicBlock *above = dominators_.getNode(block)->getIDom()->getBlock();
    if (!alwaysLeadsTo(above, block)) {
      const auto *branch = dyn_cast<BranchInst>(above->getTerminator());
      if (block->getSinglePredecessor() != above || !branch || !loop_.isLoopInvariant(branch->getCondition()))
        return false;
      guards.insert(guards.begin(), {branch->getCondition(), branch->getSuccessor(0) == block});
    }
    block = above;
  }
  return true;
}

/// Within one iteration.
bool LoopMotion::alwaysLeadsTo(const BasicBlock *from, const BasicBlock *to) const {
  SmallSetVector<const BasicBlock *, 16> reached;
  reached.insert(from);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const BasicBlock *successor : successors(reached[next])) {
      if (successor == loop_.getHeader() || !loop_.contains(successor)) return false;
      if (successor != to) reached.insert(successor);
    }
  }
  return true;
}

bool LoopMotion::hasInvariantShape(const Footprint &footprint) const {
  const auto expressions = footprint.expressions();
  return all_of(drop_begin(expressions),
                [&](const SCEV *expression) { return evolution_.isLoopInvariant(expression, &loop_); }) &&
         all_of(footprint.guards, [&](Guard guard) { return loop_.isLoopInvariant(guard.condition); });
}

const SCEVAddRecExpr *LoopMotion::asProgression(const SCEV *address) const {
  const auto *progression = dyn_cast<SCEVAddRecExpr>(address);
  return progression && progression->getLoop() == &loop_ && progression->isAffine() ? progression : nullptr;
}

bool LoopMotion::isKnownBeforeLoop(ArrayRef<const SCEV *> expressions) const {
  return all_of(expressions, [&](const SCEV *expression) {
    return expander_.isSafeToExpandAt(expression, loop_.getLoopPreheader()->getTerminator());
  });
}

SmallVector<Footprint, 1> LoopMotion::sink(const Footprint &footprint) {
  if (loop_.getNumBlocks() > kMaxBlocks) return {};
  SmallVector<BasicBlock *> exits;
  loop_.getUniqueExitBlocks(exits);
  if (exits.empty() || exits.size() > kMaxExits || footprint.stride || !footprint.guards.empty() ||
      !hasInvariantShape(footprint) || !isKnownBeforeLoop(footprint.size))
    return {};

  BasicBlock *block = footprint.position->getParent();
  Type *number = footprint.size->getType();
  const auto itself = [](IRBuilderBase &, Value *count) { return count; };
  Footprint first = footprint;

  if (evolution_.isLoopInvariant(footprint.start, &loop_)) {
    if (!isKnownBeforeLoop(footprint.start)) return {};
    noteUse(Rule::SunkInvariant, *footprint.marks.front());
    return atExits(first, evolution_.getZero(number), ConstantInt::get(number, 0),
                   ConstantInt::get(number, 1), itself);
  }
  if (const SCEVAddRecExpr *progression = asProgression(footprint.start)) {
    first.start = progression->getStart();
    const SCEV *step = progression->getStepRecurrence(evolution_);
    if (!dominators_.dominates(block, loop_.getLoopLatch()) || !isKnownBeforeLoop({first.start, step}))
      return {};
    const SCEV *one = evolution_.getOne(number);
    Value *count = expander_.expandCodeFor(evolution_.getAddRecExpr(one, one, &loop_, SCEV::FlagAnyWrap),
                                           number, footprint.position);
    noteUse(Rule::SunkRange, *footprint.marks.front());
    return atExits(first, step, ConstantInt::get(number, 0), count, itself);
  }
  const auto cursor = findCursor(footprint.start, *block, loop_, dominators_, evolution_);
  if (!cursor || !isKnownBeforeLoop(cursor->first)) return {};
  first.start = cursor->first;
  const SCEV *step = evolution_.getConstant(number, cursor->step, /*isSigned=*/true);
  Value *beforeFirst = expander_.expandCodeFor(evolution_.getMinusSCEV(cursor->first, step), nullptr,
                                               loop_.getLoopPreheader()->getTerminator());
  noteUse(Rule::SunkCursor, *footprint.marks.front());
  return atExits(first, step, beforeFirst,
                 expander_.expandCodeFor(footprint.start, nullptr, footprint.position),
                 [&](IRBuilderBase &builder, Value *last) {
                   Value *distance = builder.CreateSub(builder.CreatePtrToInt(last, number),
                                                       builder.CreatePtrToInt(beforeFirst, number));
                   return builder.CreateExactSDiv(distance, builder.getInt64(cursor->step));
                 });
}

SmallVector<Footprint, 1> LoopMotion::atExits(Footprint first, const SCEV *step, Value *initial,
                                              Value *progress,
                                              function_ref<Value *(IRBuilderBase &, Value *)> countFrom) {
  SSAUpdater tracker;
  tracker.Initialize(initial->getType(), "progress");
  tracker.AddAvailableValue(loop_.getLoopPreheader(), initial);
  tracker.AddAvailableValue(first.position->getParent(), progress);

  SmallVector<BasicBlock *> exits;
  loop_.getUniqueExitBlocks(exits);
  SmallVector<Footprint, 1> results;
  for (BasicBlock *exit : exits) {
    Value *last = tracker.GetValueInMiddleOfBlock(exit);
    IRBuilder<> builder(exit, exit->getFirstInsertionPt());
    // Frozen, or its expression would lead back into the loop.
    Value *count = builder.CreateFreeze(countFrom(builder, last));
    first.guards = {{builder.CreateIsNotNull(count), true}};
    first.position = &*builder.GetInsertPoint();
    first.hasMoved = true;
    const SCEV *repeats =
        evolution_.getMinusSCEV(evolution_.getUnknown(count), evolution_.getOne(count->getType()));
    if (auto result = first.repeated(step, repeats, evolution_)) results.push_back(std::move(*result));
  }
  return results;
}

} // namespace spawnsan
