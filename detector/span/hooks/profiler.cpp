// The hooks that follow spawns and syncs are here too, so that each is one function once compiled.
#include "detector/span/hooks/profiler.h"

#include "runtime/abi/profile.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <dlfcn.h>
#include <unordered_map>

namespace spawnsan::span {
namespace {

std::int64_t steadyNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool isLibrary(const Location &location) { return location.file.get() && location.file.get()->isLibrary; }

/// Library code that was inlined counts for the user's line that called it.
Place placeOf(const Location *innermost) {
  if (!innermost) return {};
  const Location *location = innermost;
  while (isLibrary(*location) && location->inlinedAt.get()) location = location->inlinedAt.get();
  const SourceFile *file = location->file.get();
  return {
      location->function.get(),
      {file ? file->name.get() : "", file ? file->directory.get() : "", location->line, location->column}};
}

} // namespace

constinit thread_local Profiler *activeProfiler = nullptr;

Profiler::Profiler(Tally &tally)
    : tally_(&tally), measuredInstructions_(tally.instructions), meter_(tally), timer_(steadyNanoseconds) {}

[[gnu::always_inline]] inline void Profiler::measure() {
  const auto instructions = static_cast<std::int64_t>(
      tally_->instructions - std::exchange(measuredInstructions_, tally_->instructions));
  meter_.run({instructions, timer_.lap(instructions, std::exchange(tally_->calledOut, false))});
}

[[gnu::always_inline]] inline void Profiler::endStrand(Event event, const Location *location,
                                                       bool opensRegion) {
  measure();
  if (steps_.size() <= kMostSteps) trace(event, location, opensRegion);
}

[[gnu::cold, gnu::noinline]] void Profiler::trace(Event event, const Location *location, bool opensRegion) {
  steps_.push_back({meter_.soFar().work.instructions, event, location, opensRegion});
}

/// Only a longjmp or a switch of stacks makes an event happen in any region but the innermost.
[[gnu::always_inline]] inline bool Profiler::isInnermost(const void *region, bool inChild) {
  if (meter_.innermost() == region && meter_.inChild() == inChild) [[likely]]
    return true;
  lostTrack_ = true;
  return false;
}

void Profiler::spawn(const void *region, Counter &site) {
  endStrand(Event::Spawn, site.location, !meter_.hasChildren(region));
  meter_.beginChild(region, site);
}

/// The grains start together, once the range has been halved as often as the deepest of them needs.
void Profiler::beginLoop(const void *region, Counter &site, Counter &line, std::uint64_t iterations,
                         std::uint64_t grainSize) {
  if (iterations == 0) return;
  const std::uint64_t grain = std::clamp<std::uint64_t>(grainSize, 1, iterations);
  const int depth = std::bit_width((iterations - 1) / grain);
  meter_.charge(line, kSplit.instructions * depth);
  meter_.run(kSplit * depth);
  meter_.addBurden(depth);
  endStrand(Event::Loop, site.location, !meter_.hasChildren(region));
  meter_.beginChild(region, site);
  loops_.push_back({grain, grain, iterations - grain});
}

void Profiler::endChild(const void *region) {
  if (!isInnermost(region, /*inChild=*/true)) return;
  endStrand(Event::ChildEnd);
  meter_.endChild();
  meter_.addBurden(1);
}

void Profiler::endIteration(const void *region) {
  if (!isInnermost(region, /*inChild=*/true) || loops_.empty()) return;
  Loop &loop = loops_.back();
  if (--loop.leftInGrain != 0) return;
  if (loop.leftAfterGrain == 0) {
    loops_.pop_back();
    endStrand(Event::ChildEnd);
    meter_.endChild();
    return;
  }
  loop.leftInGrain = std::min(loop.grainSize, loop.leftAfterGrain);
  loop.leftAfterGrain -= loop.leftInGrain;
  endStrand(Event::NextIteration);
  meter_.nextChild();
}

void Profiler::sync(const void *region, const Counter &line) {
  if (!isInnermost(region, /*inChild=*/false)) return;
  endStrand(Event::Sync, line.location);
  meter_.sync();
}

Events *Profiler::strandEvents() {
  hasStrandEvents_ = true;
  if (followsStrands_ && strands_.isInsideSpawn()) {
    followsStrands_ = false;
    note("the span is wrong from ",
         "a thread, an OpenMP construct or a wait while Cilk children are outstanding");
  }
  return followsStrands_ ? &strands_ : nullptr;
}

bool Profiler::isInMeasuredFile(const void *code) const {
  const auto fileOf = [](const void *address) {
    Dl_info file{};
    return dladdr(address, &file) != 0 ? file.dli_fbase : nullptr;
  };
  return std::ranges::any_of(tables_,
                             [&, file = fileOf(code)](auto table) { return fileOf(table.data()) == file; });
}

void Profiler::moveTo(Tally &tally) {
  tally_ = &tally;
  meter_.moveTo(tally);
  timer_.lap(0, /*calledOut=*/true);
}

std::string Profiler::place() const {
  const Counter *line = meter_.lastCharged();
  if (!line || !line->location) return "an unknown place";
  const report::SourcePosition position = placeOf(line->location).position;
  return position.file + ':' + std::to_string(position.line);
}

void Profiler::note(const char *prefix, const char *what) {
  if (noted_.emplace(what, meter_.lastCharged()).second)
    notes_.push_back(prefix + (what + (", at " + place())));
}

WorkSpan Profiler::soFar() {
  measure();
  return meter_.soFar();
}

Profile Profiler::finish() {
  Profile profile;
  profile.notes = notes_;
  if (lostTrack_ || meter_.innermost())
    profile.notes.emplace_back("the program left a spawn, or a function with children outstanding, by exit, "
                               "longjmp or a switch of stacks, so the span may be wrong");
  while (meter_.innermost()) {
    const bool inChild = meter_.inChild();
    endStrand(inChild ? Event::ChildEnd : Event::Sync);
    inChild ? meter_.endChild() : meter_.sync();
  }
  endStrand(Event::Exit);
  profile.whole = meter_.soFar();

  std::unordered_map<const Counter *, std::int64_t> critical;
  for (const Charge &charge : meter_.makeRoom()) critical[charge.counter] = charge.instructions;
  addCounters({&meter_.root(), 1});
  for (const std::span<Counter> table : tables_)
    for (const Counter &counter : table)
      if (counter.work != 0 || counter.children != 0)
        (counter.kind == CounterKind::Line ? profile.lines : profile.spawns)
            .push_back({placeOf(counter.location), static_cast<std::int64_t>(counter.work),
                        critical[&counter], static_cast<std::int64_t>(counter.children)});

  if (steps_.size() > kMostSteps || hasStrandEvents_) return profile;
  std::int64_t before = 0;
  for (const auto &[soFar, event, location, opensRegion] : steps_)
    profile.steps.push_back({soFar - std::exchange(before, soFar), event, placeOf(location), opensRegion});
  return profile;
}

} // namespace spawnsan::span

using spawnsan::span::activeProfiler;
using spawnsan::span::Counter;

void __spawnsan_profile_spawn(const void *region, Counter *spawn) noexcept {
  if (activeProfiler) activeProfiler->spawn(region, *spawn);
}

void __spawnsan_profile_loop(const void *region, Counter *loop, Counter *line, std::uint64_t iterations,
                             std::uint64_t grainSize) noexcept {
  if (activeProfiler) activeProfiler->beginLoop(region, *loop, *line, iterations, grainSize);
}

void __spawnsan_profile_child_end(const void *region) noexcept {
  if (activeProfiler) activeProfiler->endChild(region);
}

void __spawnsan_profile_iteration_end(const void *region) noexcept {
  if (activeProfiler) activeProfiler->endIteration(region);
}

void __spawnsan_profile_sync(const void *region, Counter *line) noexcept {
  if (activeProfiler) activeProfiler->sync(region, *line);
}
