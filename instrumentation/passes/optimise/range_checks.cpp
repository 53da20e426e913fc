#include "instrumentation/passes/optimise/range_checks.h"

#include "instrumentation/passes/ir/llvm_versions.h"
#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/optimise/check_merging.h"
#include "instrumentation/passes/optimise/loop_motion.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Fewer inlined checks cost less than one call.
constexpr std::size_t kLeastWorthACall = 4;

class RangeFormer {
public:
  RangeFormer(Function &function, FunctionAnalysisManager &analyses)
      : function_(function), loops_(analyses.getResult<LoopAnalysis>(function)),
        dominators_(analyses.getResult<DominatorTreeAnalysis>(function)),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(function)), stretches_(function, loops_),
        expander_(expanderFor(evolution_, "range")) {}

  void run() {
    for (const Mark mark : marksIn(function_))
      if (mark.kind == MarkKind::Read || mark.kind == MarkKind::Write) place(Footprint::of(mark, evolution_));
    for (const auto outerFirst = loops_.getLoopsInPreorder(); Loop * loop : reverse(outerFirst)) settle(loop);
    settle(nullptr);
    rewrite();
  }

private:
  void place(Footprint footprint) {
    const Loop *loop = loops_.getLoopFor(footprint.position->getParent());
    unsettled_[loop].push_back(std::move(footprint));
  }

  void settle(Loop *loop) {
    SmallVector<Footprint, 0> footprints = std::move(unsettled_[loop]);
    mergeChecks(footprints, needless_, stretches_, dominators_, evolution_);
    const bool canLeave = loop && loop->isLoopSimplifyForm() && stretches_.liesInOne(*loop);
    for (Footprint &footprint : footprints)
      if (!canLeave || !leave(*loop, footprint)) settled_.push_back(std::move(footprint));
  }

  bool leave(Loop &loop, const Footprint &footprint) {
    LoopMotion motion(loop, dominators_, evolution_, expander_);
    if (auto hoisted = motion.hoist(footprint)) {
      place(std::move(*hoisted));
      return true;
    }
    const auto sunk = motion.sink(footprint);
    settled_.append(sunk);
    return !sunk.empty();
  }

  [[nodiscard]] bool isWorthRewriting(const Footprint &footprint) const {
    return footprint.hasMoved || (footprint.marks.size() >= kLeastWorthACall &&
                                  all_of(footprint.expressions(), [&](const SCEV *expression) {
                                    return expander_.isSafeToExpandAt(expression, footprint.position);
                                  }));
  }

  /// Blocks are split and marks erased last, since the analyses and the footprints refer to them.
  void rewrite() {
    SmallVector<std::pair<CallInst *, Value *>> guarded;
    for (const Footprint &footprint : settled_) {
      if (!isWorthRewriting(footprint)) continue;
      CallInst *mark = insertMark(footprint);
      if (!footprint.guards.empty()) guarded.emplace_back(mark, conditionBefore(mark, footprint.guards));
      for (CallInst *neighbour : drop_begin(footprint.marks)) noteUse(Rule::Adjacent, *neighbour);
      needless_.append(footprint.marks);
    }
    expander_.clear();
    for (const auto &[mark, condition] : guarded)
      mark->moveBefore(SplitBlockAndInsertIfThen(condition, mark, /*Unreachable=*/false));
    for (CallInst *mark : SetVector<CallInst *>(needless_.begin(), needless_.end())) mark->eraseFromParent();
  }

  CallInst *insertMark(const Footprint &footprint) {
    const auto values = to_vector(map_range(footprint.expressions(), [&](const SCEV *expression) {
      return expander_.expandCodeFor(expression, nullptr, footprint.position);
    }));
    IRBuilder<> builder(footprint.position);
    builder.SetCurrentDebugLocation(footprint.marks.front()->getDebugLoc());
    const auto *size = dyn_cast<ConstantInt>(values[1]);
    if (!footprint.stride && size && size->getZExtValue() == footprint.width)
      return Mark::insert(builder, footprint.writes ? MarkKind::Write : MarkKind::Read, values[0], values[1])
          .call;
    return Mark::insertRange(builder, footprint.writes ? MarkKind::WriteRange : MarkKind::ReadRange,
                             values[0], values[1], footprint.width,
                             footprint.stride ? values[2] : builder.getInt64(0),
                             footprint.stride ? values[3] : builder.getInt64(1))
        .call;
  }

  /// An inner condition may be poison where an outer one fails.
  static Value *conditionBefore(Instruction *position, ArrayRef<Guard> guards) {
    IRBuilder<> builder(position);
    Value *all = builder.getTrue();
    for (const auto [condition, holds] : guards)
      all = builder.CreateLogicalAnd(all, holds ? condition : builder.CreateNot(condition));
    return all;
  }

  Function &function_;
  LoopInfo &loops_;
  DominatorTree &dominators_;
  ScalarEvolution &evolution_;
  Stretches stretches_;
  SCEVExpander expander_;
  DenseMap<const Loop *, SmallVector<Footprint, 0>> unsettled_;
  SmallVector<Footprint, 0> settled_;
  SmallVector<CallInst *> needless_;
};

} // namespace

void formRangeChecks(Function &function, FunctionAnalysisManager &analyses) {
  RangeFormer(function, analyses).run();
}

} // namespace spawnsan
