#include "instrumentation/passes/optimise/iteration_reach.h"

#include "instrumentation/passes/ir/llvm_versions.h"
#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/gather_bounds.h"
#include "instrumentation/passes/optimise/static_independence.h"
#include "runtime/abi/check.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// The test compares each write with every access.
constexpr std::size_t kMaxReaches = 32;

constexpr std::size_t kWordCount = sizeof(Reach) / sizeof(std::uint64_t);
using ReachWords = std::array<const SCEV *, kWordCount>;

class ReachFinder {
public:
  ReachFinder(Loop &loop, ScalarEvolution &evolution)
      : loop_(loop), evolution_(evolution), word_(Type::getInt64Ty(evolution.getContext())) {}

  /// As if the mark ran in every iteration of every loop around it, which can only add to its reach.
  std::optional<ReachWords> reachOf(Mark mark, function_ref<bool(const SCEV *)> isKnown) {
    ReachWords words;
    words.fill(evolution_.getZero(word_));
    const auto field = [&](std::size_t offset) -> const SCEV *& {
      return words[offset / sizeof(std::uint64_t)];
    };
    field(offsetof(Reach, size)) = evolution_.getSCEV(mark.size());
    field(offsetof(Reach, writes)) = evolution_.getConstant(word_, mark.kind == MarkKind::Write ? 1 : 0);

    Predicates assumed = assumptions_;
    const SCEV *address = evolution_.getSCEV(mark.address());
    for (std::size_t inner = offsetof(Reach, inner); !evolution_.isLoopInvariant(address, &loop_);) {
      const SCEVAddRecExpr *progression =
          evolution_.convertSCEVToAddRecWithPredicates(address, &loop_, assumed);
      if (!progression || !progression->isAffine()) return std::nullopt;
      address = progression->getStart();
      if (progression->getLoop() == &loop_) {
        field(offsetof(Reach, step)) = progression->getStepRecurrence(evolution_);
        continue;
      }
      const SCEV *repeats = asWord(evolution_.getSymbolicMaxBackedgeTakenCount(progression->getLoop()));
      if (inner == offsetof(Reach, gathers) || !repeats) return std::nullopt;
      field(inner + offsetof(Reach::InnerLoop, stride)) = progression->getStepRecurrence(evolution_);
      field(inner + offsetof(Reach::InnerLoop, mostRepeats)) = repeats;
      inner += sizeof(Reach::InnerLoop);
    }
    field(offsetof(Reach, start)) = address;
    if (!all_of(words, isKnown)) return std::nullopt;
    assumptions_ = assumed;
    return words;
  }

  std::optional<ReachWords> gatherOf(Mark mark) {
    if (mark.kind != MarkKind::Read || mark.constantSize() == 0) return std::nullopt;
    const SCEV *const zero = evolution_.getZero(word_);
    SmallVector<const SCEV *, 4> hops;
    const SCEV *base = evolution_.getPointerBase(evolution_.getSCEV(mark.address()));
    while (!evolution_.isLoopInvariant(base, &loop_)) {
      auto *load = isa<SCEVUnknown>(base) ? dyn_cast<LoadInst>(cast<SCEVUnknown>(base)->getValue()) : nullptr;
      if (!load || hops.size() == sizeof(Reach::hops) / sizeof(std::uint64_t)) return std::nullopt;
      const SCEV *address = evolution_.getSCEV(load->getPointerOperand());
      const SCEV *offset = evolution_.removePointerBase(address);
      const auto *progression = dyn_cast<SCEVAddRecExpr>(offset);
      if (progression && progression->getLoop() == &loop_)
        hops.insert(hops.begin(), {progression->getStart(), progression->getStepRecurrence(evolution_)});
      else
        hops.insert(hops.begin(), {offset, zero});
      base = evolution_.getPointerBase(address);
    }
    if (!all_of(hops, [&](const SCEV *word) { return evolution_.isLoopInvariant(word, &loop_); }))
      return std::nullopt;
    ReachWords words;
    words.fill(zero);
    words[offsetof(Reach, start) / sizeof(std::uint64_t)] = base;
    words[offsetof(Reach, gathers) / sizeof(std::uint64_t)] =
        evolution_.getConstant(word_, 1 + (hops.size() / 2));
    copy(hops, &words[offsetof(Reach, hops) / sizeof(std::uint64_t)]);
    return words;
  }

  /// Null if it is unknown or too wide.
  const SCEV *asWord(const SCEV *count) {
    return isa<SCEVCouldNotCompute>(count) || evolution_.getTypeSizeInBits(count->getType()) > 64
               ? nullptr
               : evolution_.getNoopOrZeroExtend(count, word_);
  }

  /// That narrow indices do not wrap round.
  [[nodiscard]] SCEVUnionPredicate assumptions() const { return conjunctionOf(assumptions_, evolution_); }

private:
  Loop &loop_;
  ScalarEvolution &evolution_;
  Type *word_;
  Predicates assumptions_;
};

/// What an access that never runs would have computed may be poison.
Value *valueOf(const SCEV *word, SCEVExpander &expander, IRBuilder<> &builder) {
  return builder.CreateFreeze(expander.expandCodeFor(word, nullptr, builder.GetInsertPoint()));
}

AllocaInst *emitTable(ArrayRef<ReachWords> reaches, SCEVExpander &expander, IRBuilder<> &builder) {
  AllocaInst *table = addLocal(*builder.GetInsertBlock()->getParent(),
                               ArrayType::get(builder.getInt64Ty(), reaches.size() * kWordCount), "reaches");
  for (unsigned index = 0; index < reaches.size() * kWordCount; ++index)
    builder.CreateStore(valueOf(reaches[index / kWordCount][index % kWordCount], expander, builder),
                        builder.CreateConstGEP1_32(builder.getInt64Ty(), table, index));
  return table;
}

/// The description is that of the whole loop afterwards.
Value *testAllChunks(DescribedLoop &loop, IRBuilder<> &builder) {
  Value *first = callRuntime(builder, HOOK(openmp_chunk_start));
  Value *size = callRuntime(builder, HOOK(openmp_lone_loop_size));
  Value *answer =
      callRuntime(builder, HOOK(are_all_independent), loop.reaches, loop.count, loop.last, first, size);
  loop.last = builder.CreateSub(size, builder.getInt64(1));
  return answer;
}

SmallVector<Mark> marksInside(const Loop &loop) {
  SmallVector<Mark> marks;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block)
      if (const auto mark = Mark::of(instruction)) marks.push_back(*mark);
  return marks;
}

} // namespace

void skipChecksIfAlone(Loop &loop, ArrayRef<Mark> readsAround, ScalarEvolution &evolution) {
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  SCEVExpander expander = expanderFor(evolution, "reach");
  const auto isKnown = [&](const SCEV *word) {
    return word && expander.isSafeToExpandAt(word, &*builder.GetInsertPoint());
  };
  ReachFinder finder(loop, evolution);
  SmallVector<ReachWords> reaches;
  SmallVector<Mark> marks(readsAround);
  marks.append(marksInside(loop));
  for (const Mark mark : marks) {
    const auto reach = finder.reachOf(mark, isKnown);
    if (!reach) return;
    if (!is_contained(reaches, *reach)) reaches.push_back(*reach);
  }
  if (reaches.empty() || reaches.size() > kMaxReaches || !finder.assumptions().getPredicates().empty())
    return;
  noteUse(Rule::LoneLoop, *marks.back().call);
  DescribedLoop description{emitTable(reaches, expander, builder), builder.getInt64(reaches.size()),
                            builder.getInt64(0)};
  callRuntime(builder, HOOK(skip_strand), testAllChunks(description, builder));
}

Value *emitIndependenceTest(Loop &loop, ScalarEvolution &evolution, const DominatorTree &dominators,
                            bool isLone) {
  Instruction *position = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander = expanderFor(evolution, "reach");
  const auto isKnown = [&](const SCEV *word) { return word && expander.isSafeToExpandAt(word, position); };

  const SmallVector<Mark> marks = marksThatMayConflict(loop, evolution);
  if (marks.empty()) return ConstantInt::getTrue(position->getContext());
  ReachFinder finder(loop, evolution);
  SmallVector<ReachWords> reaches;
  SmallVector<std::pair<Mark, std::size_t>> gathers;
  for (const Mark mark : marks) {
    auto reach = finder.reachOf(mark, isKnown);
    const bool isLinear = reach.has_value();
    if (!isLinear) reach = finder.gatherOf(mark);
    if (!reach || !all_of(*reach, isKnown)) return nullptr;
    if (!is_contained(reaches, *reach)) reaches.push_back(*reach);
    if (!isLinear) gathers.emplace_back(mark, find(reaches, *reach) - reaches.begin());
  }
  const SCEV *last = finder.asWord(evolution.getBackedgeTakenCount(&loop));
  const SCEVUnionPredicate assumptions = finder.assumptions();
  const auto canBeTested = [&](const SCEVPredicate *assumption) {
    const auto *noWrap = dyn_cast<SCEVWrapPredicate>(assumption);
    return noWrap && all_of(noWrap->getExpr()->operands(), isKnown);
  };
  if (!isKnown(last) || reaches.size() > kMaxReaches || !all_of(assumptions.getPredicates(), canBeTested))
    return nullptr;

  IRBuilder<> builder(position);
  DescribedLoop description{emitTable(reaches, expander, builder), builder.getInt64(reaches.size()),
                            valueOf(last, expander, builder)};
  // An index that does not wrap in this chunk may in another.
  const bool dropsReads = isLone && !gathers.empty() && assumptions.getPredicates().empty();
  Value *answer = dropsReads ? testAllChunks(description, builder)
                             : callRuntime(builder, HOOK(are_independent), description.reaches,
                                           description.count, description.last);
  SmallVector<Mark> dropped = dropsReads ? marksInside(loop) : SmallVector<Mark>();
  erase_if(dropped, [](Mark mark) { return mark.kind != MarkKind::Read; });
  Value *wraps = builder.CreateFreeze(expander.expandCodeForPredicate(&assumptions, position));
  GatherBounds bounds(loop, dominators, expander);
  for (const auto &[gather, reach] : gathers) bounds.add(gather, reach);
  bounds.emitTests(description, builder);
  for (const Mark read : dropped) {
    noteUse(Rule::LoneLoop, *read.call);
    read.call->eraseFromParent();
  }
  return builder.CreateAnd(builder.CreateIsNotNull(answer), builder.CreateNot(wraps));
}

} // namespace spawnsan
