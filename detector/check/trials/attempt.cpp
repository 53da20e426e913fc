#include "detector/check/trials/attempt.h"

#include "detector/check/strands/spawns.h"
#include "runtime/strands/polling.h"

namespace spawnsan {

using strands::detour;
using strands::Step;
using Held = Plan::Held;
using Moved = Plan::Moved;

Attempt::Attempt(const Plan &plan, std::uint64_t mostSteps, Detector &detector)
    : plan_(plan), mostSteps_(mostSteps), detector_(detector), takes_(plan.firstSide, plan.secondSide) {
  detour.movesContinuation = plan.moved == Moved::Second && plan.firstSide.mobility == Mobility::Child;
  const bool keepsCreatorWaiting = plan.moved == Moved::Second && plan.firstSide.mobility == Mobility::Task;
  if ((plan.held != Held::Nothing || detour.movesContinuation) && plan.firstSide.canMove() &&
      !keepsCreatorWaiting)
    detour.held = plan.firstSide.id;
  std::ranges::transform(plan.relays, detour.relays.begin(), [](Read read) { return read.after.strand; });
  detour.distance = plan.distance;
  detour.isMovedLast = plan.isMovedLast;
  if (plan.skipsSiblings) detour.onlySibling = plan.secondSide.id;
  detour.isHeldAfterAccess = plan.held == Held::AfterAccess;
  detour.withinHeld = plan.withinFirst;
  if (plan.moved == Moved::Nothing || detour.movesContinuation) return;
  const Side &moved = plan.moved == Moved::First ? plan.firstSide : plan.secondSide;
  detour.moved = moved.id;
  detour.dealing = moved.dealing;
}

Ending Attempt::ending() const {
  if (!hasMoved_ && !hasFirstEnded_ && stage_ == Stage::BeforeHold) return {Outcome::WentAstray};
  if (hasSecondWaited_)
    return {.outcome = Outcome::FinishedAfterWait, .takes = takes_.obstacles(), .test = test_};
  return {.outcome = Outcome::Finished, .takes = {takes_.claim()}};
}

bool Attempt::exposes(const Conflict &conflict) {
  if (stage_ == Stage::HoldingFirst && detector_.handOvers().workerOf(conflict.first) == heldWorker_)
    reentry_.duringWait(conflict);
  return stage_ == Stage::HoldingSecond && reentry_.harms(conflict);
}

void Attempt::checkFromHold(const Strand &strand) {
  if (Point{strand.id, strand.steps} == plan_.hold) detector_.skipAccesses(false);
}

void Attempt::noteFirstStopped() {
  detour.isFirstUnderWay = false;
  // A strand that goes by its worker may meet a third, on any bytes.
  if (!plan_.goesByWorker) focus_.noteFirstStopped();
}

/// The root has begun already.
void Attempt::beginPhase() { began(strands::rootStrand()); }

void Attempt::began(Strand &strand) {
  hasMoved_ |= strand.id == detour.moved;
  detour.isFirstUnderWay |= strand.id == plan_.firstSide.id && plan_.firstSide.mobility >= Mobility::Task;
  focus_.noteRunning(strand);
  if (const auto *around = std::ranges::find(plan_.aroundSecond, strand.id, &Enclosing::id);
      around != plan_.aroundSecond.end())
    switchesBefore_[around - plan_.aroundSecond.begin()] = detour.switches;
  checkFromHold(strand);
  if ((strand.id == plan_.firstSide.id || strand.id == plan_.secondSide.id) &&
      (!checksFromHold() || (strand.id == detour.moved && plan_.moved == Moved::Second)))
    detector_.skipAccesses(false);
  if (strand.id != plan_.steal.strand) return;
  // Its records may outlast the steal, so they all count as a thief's, and are used only from then on.
  robbed_ = strands::currentFiber().worker;
  strands::moveTo(robbed_->makeStandIn());
  detector_.disableChecking();
}

/// The scheduler lets a worker go on past a task that waits, which a tied task does not allow.
void Attempt::runs(Strand &strand) {
  focus_.noteRunning(strand);
  if (stage_ != Stage::HoldingFirst || plan_.tiedTasks == strands::NestedStrands()) return;
  for (const Strand *each = &strand; each; each = each->parent)
    if (each->id != 0 && std::ranges::count(plan_.tiedTasks, each->id) != 0) return;
  finish();
}

void Attempt::holdSecond() {
  stage_ = Stage::HoldingSecond;
  strands::letGo();
  strands::hold();
  stage_ = Stage::LetGo;
}

void Attempt::holdIfDue(const Strand &strand, std::optional<Step> step, const volatile void *object) {
  const bool isAtEnd = !step;
  const bool mayHandOver = step != Step::Relaxed && step != Step::Wait && step != Step::Park;
  const auto isPast = [&](Point point) {
    return strand.id == point.strand && (isAtEnd || strand.steps >= point.steps);
  };
  if (stage_ == Stage::BeforeHold && plan_.held != Held::Nothing && isPast(plan_.hold) &&
      (mayHandOver || plan_.held != Held::AfterAccess)) {
    heldWorker_ = detector_.handOvers().worker();
    stage_ = Stage::HoldingFirst;
    takes_.beginHold(step.value_or(Step::Give), object, /*isAtTake=*/plan_.held == Held::BeforeTake);
    if (hasSecondEnded_ && plan_.held == Held::AfterAccess) finish();
    detector_.skipAccesses(false);
    const std::uint64_t plainPolls = strands::pollCounts.ofPlainFlags;
    constexpr std::uint64_t kPatience = 1 << 18;
    if (plan_.isPatient) detour.patientUntil = strands::pollCounts.total + kPatience;
    // Spinners that keep changing what the others read never look stuck, but they do more than any work did.
    detour.stuckFrom = strands::pollCounts.total + (mostSteps_ / 4);
    noteFirstStopped();
    strands::hold();
    // The first's access is yet to come, and the plan may not say in which strand.
    if (plan_.held != Held::AfterAccess) plan_.second.strand != 0 ? noteFirstStopped() : focus_.widen();
    detour.patientUntil = 0;
    detour.stuckFrom = UINT64_MAX;
    Mailbox::presume({Outcome::Crashed});
    if (stage_ == Stage::HoldingSecond) return;
    stage_ = Stage::LetGo;
    hasSecondWaited_ = !hasSecondEnded_;
    test_ = takes_.test();
    if (hasSecondEnded_ || plan_.skipsSiblings) finish();
    // A wait at a plain flag excuses nothing.
    if (plan_.held == Held::AfterAccess && (!plan_.judgesChain || isAboutItems()) &&
        plainPolls == strands::pollCounts.ofPlainFlags)
      finish();
  } else if (stage_ == Stage::HoldingFirst && plan_.held == Held::BeforeTake && isPast(plan_.second)) {
    holdSecond();
  }
}

void Attempt::reaches(Strand &strand, Step step, const volatile void *object) {
  const bool isSpawn = step == Step::Fork || step == Step::HarmlessSpawn || step == Step::Park;
  if (isSpawn && robbed_ && strand.id == plan_.steal.strand && strand.steps >= plan_.steal.steps &&
      !std::exchange(hasMoved_, true)) {
    strands::moveTo(Spawns::otherWorker());
    detector_.enableChecking();
  }
  if (step == Step::HarmlessSpawn) return;
  hasSecondEnded_ |= step == Step::Fork && leavesSecondBehind(strand);
  holdIfDue(strand, step, object);
  if (stage_ <= Stage::HoldingFirst) takes_.noteStep(strand, step, object);
  ++strand.steps;
  checkFromHold(strand);
  focus_.noteRunning(strand);
}

void Attempt::reads(Strand &strand, const volatile void *object, bool /*acquires*/) {
  const auto isDue = [&](Read read) {
    return strand.id == read.after.strand && strand.steps >= read.after.steps &&
           strands::host::site() == read.site;
  };
  if (stage_ <= Stage::HoldingFirst) takes_.noteRead(strand, object);
  if (stage_ != Stage::HoldingFirst) return;
  if (isDue(plan_.weakRead)) return holdSecond();
  if (const auto relay = std::ranges::find_if(plan_.relays, isDue); relay != plan_.relays.end()) {
    relay->site = 0;
    strands::hold();
  }
}

void Attempt::polled() {
  if (strands::pollCounts.total > mostSteps_) Mailbox::leave(Outcome::ReachedBound);
  if (detector_.effort() > lastEffort_) finish();
  // A program may abort when a wait is very long.
  if (detour.patientUntil != 0 && strands::currentFiber().fruitless > detour.mostPolls)
    Mailbox::presume({.outcome = Outcome::FinishedAfterWait, .takes = takes_.obstacles()});
}

/// A task can leave a child of its own behind, but only by a switch of fibers.
bool Attempt::enclosedSecond(const Strand &ended) const {
  const auto *around = std::ranges::find(plan_.aroundSecond, ended.id, &Enclosing::id);
  return around != plan_.aroundSecond.end() &&
         (ended.mobility == Mobility::Child || ended.forks == 0 ||
          switchesBefore_[around - plan_.aroundSecond.begin()] == detour.switches);
}

/// With the first out of the way, a strand takes the course that it took in the checked run. There it made
/// this fork after the access.
bool Attempt::leavesSecondBehind(const Strand &forking) const {
  return hasFirstEnded_ && !plan_.goesByWorker && !strands::hasCompany() && forking.id != 0 &&
         std::ranges::count(plan_.aroundSecond, Enclosing{forking.id, forking.forks}) != 0;
}

void Attempt::ends(Strand &strand) {
  // A simd lane that had to become a strand has no id, and zero in a plan names nobody.
  if (strand.id == 0) return;
  if (strand.id == plan_.steal.strand) {
    strands::moveTo(*robbed_);
    if (!hasMoved_) detector_.enableChecking();
  }
  std::ranges::replace(plan_.tiedTasks, strand.id, StrandId{0});
  holdIfDue(strand);
  if (strand.id == plan_.firstSide.id) {
    hasFirstEnded_ = true;
    noteFirstStopped();
  }
  // A worker's items are counted by its draws, and one that waits draws more often.
  hasSecondEnded_ |= strand.id == plan_.secondSide.id && strand.mobility != Mobility::Item &&
                     (plan_.secondSide.canMove() || !strand.itemsEndIn || plan_.moved != Moved::Nothing);
  hasSecondEnded_ |= enclosedSecond(strand);
  hasAwaitedEnded_ |= strand.id == (plan_.awaited != 0 ? plan_.awaited : plan_.firstSide.id);
  if (isAboutItems() && stage_ == Stage::HoldingFirst && strand.itemsEndIn) {
    // The neighbour's first item also has all that it did before it began to draw.
    constexpr std::uint64_t kSlack = 2;
    hasSecondEnded_ =
        ++itemsOfOthers_ > plan_.secondSide.dealing.number - plan_.firstSide.dealing.number + kSlack;
    if (hasSecondEnded_ && plan_.held == Held::BeforeTake) holdIfDue({.id = plan_.second.strand});
  }
  // Only the second's own wait is worth outlasting. Each poll of a later strand may be dear.
  if (hasSecondEnded_) detour.patientUntil = 0;
  const bool hasFirstAccessed = hasFirstEnded_ ||
                                (stage_ != Stage::BeforeHold && plan_.held == Held::AfterAccess) ||
                                (hasAwaitedEnded_ && plan_.second.strand != 0);
  const bool awaitsLater = stage_ == Stage::HoldingFirst || plan_.held == Held::Nothing;
  if (hasFirstAccessed && hasSecondEnded_) {
    constexpr std::uint64_t kEffortOfLater = 1 << 15;
    if (!awaitsLater || plan_.laterStrands-- == 0) finish();
    lastEffort_ = std::min(lastEffort_, detector_.effort() + kEffortOfLater);
  }
  if (hasSecondEnded_ && stage_ == Stage::HoldingFirst && plan_.held == Held::BeforeTake) finish();
  for (Read &relay : plan_.relays)
    if (relay.after.strand == strand.id) relay = {};
  if (hasAwaitedEnded_ && stage_ == Stage::HoldingSecond && plan_.relays == Relays()) strands::letGo();
  if (hasSecondEnded_ && stage_ == Stage::HoldingFirst && plan_.held == Held::InWait) holdSecond();
  // Only the first is left to watch, and it may have had to wait.
  if (hasSecondEnded_ && stage_ == Stage::LetGo && strands::countRivals() != 0) strands::preempt(0);
}

} // namespace spawnsan
