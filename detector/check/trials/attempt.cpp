#include "detector/check/trials/attempt.h"

#include "runtime/strands/polling.h"

namespace spawnsan {

using strands::detour;
using Held = Plan::Held;
using Moved = Plan::Moved;

Attempt::Attempt(const Plan &plan, std::uint64_t mostSteps, Detector &detector, Snapshot &snapshot)
    : plan_(plan), mostSteps_(mostSteps), detector_(detector), snapshot_(snapshot) {
  if (plan.held != Held::Nothing && plan.firstSide.canMove()) detour.held = plan.firstSide.id;
  if (plan.skipsSiblings) detour.onlySibling = plan.secondSide.id;
  detour.isHeldAfterAccess = plan.held == Held::AfterAccess;
  detour.withinHeld = plan.withinFirst;
  detour.movesContinuation = plan.moved == Moved::Second && plan.firstSide.mobility == Mobility::Child;
  if (plan.moved == Moved::Nothing || detour.movesContinuation) return;
  const Side &moved = plan.moved == Moved::First ? plan.firstSide : plan.secondSide;
  detour.moved = moved.id;
  detour.dealing = moved.dealing;
}

Outcome Attempt::outcome() const {
  if (!hasMoved_ && !hasFirstEnded_ && stage_ == Stage::BeforeHold) return Outcome::WentAstray;
  return hasSecondWaited_ ? Outcome::FinishedAfterWait : Outcome::Finished;
}

/// Checks start with the first strand of the plan. The root has begun already.
void Attempt::beginPhase() {
  if (plan_.firstSide.id == strands::rootStrand().id) detector_.skipAccesses(false);
}

void Attempt::began(Strand &strand) {
  hasMoved_ |= strand.id == detour.moved;
  if (strand.id == plan_.firstSide.id || strand.id == plan_.secondSide.id) detector_.skipAccesses(false);
}

void Attempt::holdIfDue(const Strand &strand, bool isAtEnd, bool mayHandOver) {
  const auto isPast = [&](Point point) {
    return strand.id == point.strand && (isAtEnd || strand.steps >= point.steps);
  };
  if (stage_ == Stage::BeforeHold && plan_.held != Held::Nothing && isPast(plan_.hold) &&
      (mayHandOver || plan_.held == Held::BeforeTake)) {
    stage_ = Stage::HoldingFirst;
    if (hasSecondEnded_ && plan_.held == Held::AfterAccess) finish();
    strands::hold();
    if (stage_ == Stage::HoldingSecond) return;
    stage_ = Stage::LetGo;
    hasSecondWaited_ = !hasSecondEnded_;
    if (hasSecondEnded_ || plan_.skipsSiblings) finish();
    // On two workers the clocks tell more than they did on one, so the chain is judged again.
    if (plan_.held == Held::AfterAccess && (!plan_.isOnOneWorker || isAboutItems())) finish();
  } else if (stage_ == Stage::HoldingFirst && plan_.held == Held::BeforeTake && isPast(plan_.second)) {
    stage_ = Stage::HoldingSecond;
    strands::letGo();
    strands::hold();
    stage_ = Stage::LetGo;
  }
}

void Attempt::reaches(Strand &strand, strands::Step step, const volatile void * /*object*/) {
  holdIfDue(strand, /*isAtEnd=*/false, step != strands::Step::Relaxed);
  ++strand.steps;
}

void Attempt::polled() {
  if (strands::pollCounts.total > mostSteps_) snapshot_.leave(Outcome::ReachedBound);
}

void Attempt::ends(Strand &strand) {
  holdIfDue(strand, /*isAtEnd=*/true, /*mayHandOver=*/true);
  hasFirstEnded_ |= strand.id == plan_.firstSide.id;
  // A worker's items are counted by its draws, and one that waits draws more often.
  hasSecondEnded_ |= strand.id == plan_.secondSide.id && strand.mobility != Mobility::Item &&
                     (plan_.secondSide.canMove() || !strand.itemsEndIn || plan_.moved != Moved::Nothing);
  hasSecondEnded_ |= std::ranges::count(plan_.aroundSecond, strand.id) != 0;
  if (isAboutItems() && stage_ == Stage::HoldingFirst && strand.itemsEndIn) {
    // The neighbour's first item also has all that it did before it began to draw.
    constexpr std::uint64_t kSlack = 2;
    hasSecondEnded_ =
        ++itemsOfOthers_ > plan_.secondSide.dealing.number - plan_.firstSide.dealing.number + kSlack;
    if (hasSecondEnded_ && plan_.held == Held::BeforeTake) holdIfDue({.id = plan_.second.strand}, true, true);
  }
  const bool hasFirstAccessed =
      hasFirstEnded_ || (stage_ != Stage::BeforeHold && plan_.held == Held::AfterAccess);
  if (hasFirstAccessed && hasSecondEnded_ && (stage_ != Stage::HoldingFirst || plan_.laterStrands-- == 0))
    finish();
  if (hasFirstEnded_ && stage_ == Stage::HoldingSecond) strands::letGo();
}

} // namespace spawnsan
