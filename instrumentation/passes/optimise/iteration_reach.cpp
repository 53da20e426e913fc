#include "instrumentation/passes/optimise/iteration_reach.h"

#include "instrumentation/passes/ir/llvm_versions.h"
#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/static_independence.h"
#include "runtime/abi/check.h"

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
  std::optional<ReachWords> reachOf(Mark mark) {
    ReachWords words;
    words.fill(evolution_.getZero(word_));
    const auto field = [&](std::size_t offset) -> const SCEV *& {
      return words[offset / sizeof(std::uint64_t)];
    };
    field(offsetof(Reach, size)) = evolution_.getSCEV(mark.size());
    field(offsetof(Reach, writes)) = evolution_.getConstant(word_, mark.kind == MarkKind::Write ? 1 : 0);

    const SCEV *address = evolution_.getSCEV(mark.address());
    for (std::size_t inner = offsetof(Reach, inner); !evolution_.isLoopInvariant(address, &loop_);) {
      const SCEVAddRecExpr *progression =
          evolution_.convertSCEVToAddRecWithPredicates(address, &loop_, assumptions_);
      if (!progression || !progression->isAffine()) return std::nullopt;
      address = progression->getStart();
      if (progression->getLoop() == &loop_) {
        field(offsetof(Reach, step)) = progression->getStepRecurrence(evolution_);
        continue;
      }
      const SCEV *repeats = asWord(evolution_.getSymbolicMaxBackedgeTakenCount(progression->getLoop()));
      if (inner == sizeof(Reach) || !repeats) return std::nullopt;
      field(inner + offsetof(Reach::InnerLoop, stride)) = progression->getStepRecurrence(evolution_);
      field(inner + offsetof(Reach::InnerLoop, mostRepeats)) = repeats;
      inner += sizeof(Reach::InnerLoop);
    }
    field(offsetof(Reach, start)) = address;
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

} // namespace

Value *emitIndependenceTest(Loop &loop, ScalarEvolution &evolution) {
  Instruction *position = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander = expanderFor(evolution, "reach");
  const auto isKnown = [&](const SCEV *word) { return word && expander.isSafeToExpandAt(word, position); };

  const SmallVector<Mark> marks = marksThatMayConflict(loop, evolution);
  if (marks.empty()) return ConstantInt::getTrue(position->getContext());
  ReachFinder finder(loop, evolution);
  SmallVector<ReachWords> reaches;
  for (const Mark mark : marks) {
    const auto reach = finder.reachOf(mark);
    if (!reach || !all_of(*reach, isKnown)) return nullptr;
    if (!is_contained(reaches, *reach)) reaches.push_back(*reach);
  }
  const SCEV *last = finder.asWord(evolution.getBackedgeTakenCount(&loop));
  const SCEVUnionPredicate assumptions = finder.assumptions();
  const auto canBeTested = [&](const SCEVPredicate *assumption) {
    const auto *noWrap = dyn_cast<SCEVWrapPredicate>(assumption);
    return noWrap && all_of(noWrap->getExpr()->operands(), isKnown);
  };
  if (!isKnown(last) || reaches.size() > kMaxReaches || !all_of(assumptions.getPredicates(), canBeTested))
    return nullptr;

  // What an access that never runs would have computed may be poison.
  IRBuilder<> builder(position);
  const auto valueOf = [&](const SCEV *word) {
    return builder.CreateFreeze(expander.expandCodeFor(word, nullptr, position));
  };
  AllocaInst *table = addLocal(*position->getFunction(),
                               ArrayType::get(builder.getInt64Ty(), reaches.size() * kWordCount), "reaches");
  for (unsigned index = 0; index < reaches.size() * kWordCount; ++index)
    builder.CreateStore(valueOf(reaches[index / kWordCount][index % kWordCount]),
                        builder.CreateConstGEP1_32(builder.getInt64Ty(), table, index));
  Value *answer =
      callRuntime(builder, HOOK(are_independent), table, builder.getInt64(reaches.size()), valueOf(last));
  Value *wraps = builder.CreateFreeze(expander.expandCodeForPredicate(&assumptions, position));
  return builder.CreateAnd(builder.CreateIsNotNull(answer), builder.CreateNot(wraps));
}

} // namespace spawnsan
