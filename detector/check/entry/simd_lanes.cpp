#include "detector/check/entry/simd_lanes.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "runtime/abi/simd.h"
#include "runtime/strands/strands.h"

#include <deque>

namespace spawnsan {
namespace {

using simd::Step;
using Path = std::vector<const Location *>;

/// From the loop's function inwards.
Path pathTo(const HotState &state, Handle access, RecordId firstInLoop) {
  Path path;
  for (; access != kNobody && recordOf(access) >= firstInLoop; access = state.recordFor(access).caller)
    for (const Location *at = state.siteFor(access).location.get(); at; at = at->inlinedAt.get())
      path.push_back(at);
  std::ranges::reverse(path);
  return path;
}

bool isAt(const Step &step, const Location &place) {
  return step.line == place.line && step.column == place.column;
}

bool isInTurn(std::span<const Step> steps, const Path &path) {
  return std::ranges::any_of(steps, [&](const Step &step) {
    return step.kind == Step::InTurn &&
           std::ranges::any_of(path, [&](const Location *at) { return isAt(step, *at); });
  });
}

/// Whether an iteration that makes both accesses makes the conflict's first one first.
bool runsForward(std::span<const Step> steps, const Conflict &conflict, const Path &first,
                 const Path &second) {
  const auto isSame = [](const Location *one, const Location *other) {
    return one->line == other->line && one->column == other->column;
  };
  const auto [one, other] =
      std::mismatch(first.begin(), first.end() - 1, second.begin(), second.end() - 1, isSame);
  const auto makes = [](const Location *place, const Path &path, bool writes) {
    const Step::Kind kind = writes ? Step::Write : Step::Read;
    return [=, isAccess = place == path.back()](const Step &step) {
      return isAt(step, *place) && (step.kind >= Step::Call || (isAccess && step.kind == kind));
    };
  };
  const auto earlier = std::find_if(steps.rbegin(), steps.rend(), makes(*one, first, conflict.firstWrites));
  const auto later = std::ranges::find_if(steps, makes(*other, second, conflict.secondWrites));
  if (earlier != steps.rend() && later != steps.end()) return earlier.base() <= later;
  // In a function from another file there are only the lines to go by.
  return std::pair((*one)->line, conflict.firstWrites) < std::pair((*other)->line, conflict.secondWrites);
}

} // namespace

struct SimdLanes::Apart {
  Strand lane;
  std::deque<Token> ended; ///< One for each lane that a later one does not follow yet.
};

void SimdLanes::begin(const void *frame, bool hasLanes) {
  Detector &detector = checker_.detector;
  if (hasLanes) checker_.strands.prepareToFork(frame);
  if (!hasLanes || described_->safeLength == 1) return loops_.push_back({SIZE_MAX, nullptr, nullptr});
  detector.open(frame);
  checker_.strands.iterations().noteSimdLoop();
  loops_.push_back(
      {detector.bags().depth() - 1, detector.state().siteFor(checker_.caller()).location.get(), described_});
  if (described_->safeLength != 0 || described_->isIntricate != 0)
    loops_.back().apart = std::make_shared<Apart>();
  beginLane();
}

void SimdLanes::beginLane() {
  Detector &detector = checker_.detector;
  const Loop &loop = loops_.back();
  if (!loop.apart) {
    checker_.spawns.beginChild();
    return detector.renewRecords(detector.state().header.top);
  }
  std::deque<Token> &ended = loop.apart->ended;
  if (loop.body->safeLength != 0 && ended.size() == loop.body->safeLength) {
    strands::join(ended.front());
    ended.pop_front();
  }
  Strand &lane = loop.apart->lane;
  lane.id = strands::mix(lane.id, ~strands::runningStrand->id);
  lane.frames = detector.state().header.top;
  strands::events().setLocksAside(Loan::AllLocks);
  strands::fork(lane, {.mayBeOvertaken = true});
}

void SimdLanes::endLane() {
  const Loop &loop = loops_.back();
  if (!loop.apart) return checker_.spawns.endChild();
  strands::end(loop.apart->lane, loop.apart->ended.emplace_back());
  strands::events().takeLocksBack();
}

void SimdLanes::next() {
  if (!isInLane()) return;
  endLane();
  beginLane();
}

void SimdLanes::end() {
  if (!isInLane()) return loops_.pop_back();
  endLane();
  if (const std::shared_ptr<Apart> apart = loops_.back().apart) {
    // In this order no join has to pass over the records of another.
    for (; !apart->ended.empty(); apart->ended.pop_back()) strands::join(apart->ended.back());
    strands::goOn();
  }
  checker_.spawns.sync();
  loops_.pop_back();
  if (checker_.detector.isIdle()) checker_.strands.endPhase();
}

const SimdLanes::Loop *SimdLanes::loopOf(const Conflict &conflict) const {
  const SpBags &bags = checker_.detector.bags();
  const SpBags::Level *level = bags.levelOf(conflict.first);
  if (!level) return nullptr;
  const auto loop =
      std::ranges::find(loops_, static_cast<std::size_t>(level - bags.levels().data()), &Loop::level);
  return loop != loops_.end() ? &*loop : nullptr;
}

bool SimdLanes::keepOrderOf(const Conflict &conflict) const {
  const Loop &loop = *loopOf(conflict);
  if (loop.body->isUnordered != 0) return false;
  const HotState &state = checker_.detector.state();
  const RecordId firstInLoop = checker_.detector.bags().levels()[loop.level].firstRecord;
  const Path first = pathTo(state, conflict.first, firstInLoop);
  const Path second = pathTo(state, conflict.second, firstInLoop);
  if (first.empty() || second.empty()) return false;
  const std::span steps(reinterpret_cast<const Step *>(loop.body + 1), loop.body->stepCount);
  return (isInTurn(steps, first) && isInTurn(steps, second)) || runsForward(steps, conflict, first, second);
}

void SimdLanes::showLoopIn(report::Race &race) const {
  const Location &loop = *std::find_if(loops_.rbegin(), loops_.rend(), std::mem_fn(&Loop::body))->place;
  for (report::Stack *stack : {&race.first.stack, &race.second.stack}) {
    const auto body = std::ranges::find(*stack, loop.function.get(), &report::Frame::function);
    if (body == stack->end()) continue;
    report::Frame frame = *body;
    frame.position = positionOf(loop.file.get(), loop.line, loop.column);
    frame.construct = report::Construct::Loop;
    frame.forks = stack == &race.first.stack;
    for (report::Frame &other : *stack) other.forks = false;
    stack->insert(body + 1, frame);
  }
}

} // namespace spawnsan

using namespace spawnsan;

void __spawnsan_simd_describe(const simd::Loop *loop) noexcept {
  if (Checker *checker = activeChecker) checker->lanes.describe(*loop);
}

void __spawnsan_simd_step() noexcept {
  if (Checker *checker = activeChecker; checker && checker->lanes.isInLane())
    checker->detector.renewRecords(checker->detector.state().header.top);
}

void __spawnsan_simd_begin(int hasLanes) noexcept {
  if (Checker *checker = activeChecker) checker->lanes.begin(__builtin_dwarf_cfa(), hasLanes != 0);
}

void __spawnsan_simd_next() noexcept {
  if (Checker *checker = activeChecker) checker->lanes.next();
}

void __spawnsan_simd_end() noexcept {
  if (Checker *checker = activeChecker) checker->lanes.end();
}

void __spawnsan_simd_shared(const void * /*variable*/) noexcept {}

void __spawnsan_simd_private(const void *variable, std::size_t size) noexcept {
  if (Checker *checker = activeChecker; checker && checker->lanes.isInLane())
    checker->detector.birth(addressOf(variable), size);
}
