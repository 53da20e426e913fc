#include "detector/check/entry/simd_lanes.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"

namespace spawnsan {
namespace {

/// The line in the loop's own text that led to an access, or zero.
unsigned lineIn(const Location &loop, const report::Stack &stack) {
  const auto frame = std::ranges::find(stack, loop.function.get(), &report::Frame::function);
  return frame != stack.end() ? frame->position.line : 0;
}

} // namespace

void SimdLanes::begin(const void *frame, bool allowsAnyLength) {
  Detector &detector = checker_.detector;
  checker_.strands.prepareToFork(frame);
  detector.open(frame);
  loops_.push_back({detector.bags().depth() - 1, detector.state().siteFor(checker_.caller()).location.get(),
                    allowsAnyLength});
  checker_.spawns.beginChild();
  detector.renewRecords(detector.state().header.top);
}

void SimdLanes::next() {
  Detector &detector = checker_.detector;
  checker_.spawns.endChild();
  checker_.spawns.beginChild();
  detector.renewRecords(detector.state().header.top);
}

void SimdLanes::end() {
  checker_.spawns.endChild();
  checker_.spawns.sync();
  loops_.pop_back();
  if (checker_.detector.isIdle()) checker_.strands.endPhase();
}

const SimdLanes::Loop *SimdLanes::loopOf(const Conflict &conflict) const {
  const SpBags &bags = checker_.detector.bags();
  const SpBags::Level *level = bags.levelOf(conflict.first);
  if (!level) return nullptr;
  const auto loop = std::ranges::find(loops_, level - bags.levels().data(), &Loop::level);
  return loop != loops_.end() ? &*loop : nullptr;
}

bool SimdLanes::mayAllow(const Conflict &conflict) {
  const Loop &loop = *loopOf(conflict);
  const HotState &state = checker_.detector.state();
  const Sites sites{&state.siteFor(conflict.first), &state.siteFor(conflict.second)};
  const auto [entry, isNew] = allowed_.try_emplace({loop.place, sites});
  if (!isNew) return entry->second;

  const unsigned first = lineIn(*loop.place, stackOf(state, conflict.first));
  const unsigned second = lineIn(*loop.place, stackOf(state, conflict.second));
  // Within a line, take it that the reads come before the writes.
  const bool runsBackward = second < first || (second == first && conflict.firstWrites);
  entry->second = !loop.allowsAnyLength || !runsBackward;
  if (entry->second)
    checker_.reporter->cannotVouch("iterations of the OpenMP simd loop at " + describePlace(loop.place) +
                                   " depend on each other, in a way that vector lanes may or may not keep");
  return entry->second;
}

void SimdLanes::showLoopIn(report::Race &race) const {
  const Location &loop = *loops_.back().place;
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

void __spawnsan_simd_begin(int allowsAnyLength) noexcept {
  if (Checker *checker = activeChecker) checker->lanes.begin(__builtin_dwarf_cfa(), allowsAnyLength != 0);
}

void __spawnsan_simd_next() noexcept {
  if (Checker *checker = activeChecker) checker->lanes.next();
}

void __spawnsan_simd_end() noexcept {
  if (Checker *checker = activeChecker) checker->lanes.end();
}

void __spawnsan_simd_shared(const void * /*variable*/) noexcept {}

void __spawnsan_simd_private(const void *variable, std::size_t size) noexcept {
  if (Checker *checker = activeChecker) checker->detector.birth(addressOf(variable), size);
}
