#include "detector/check/trials/replay.h"

#include "detector/check/checker.h"
#include "runtime/strands/polling.h"
#include "runtime/threads/clock_log.h"

namespace spawnsan {

using strands::detour;

namespace {

/// The first of a series of hand-overs is often unlike the rest, as when a counter is still zero.
constexpr std::size_t kMostHandOvers = 2;
constexpr std::uint64_t kMostLaterPauses = 64;

} // namespace

Replay::Replay(Checker &checker, Snapshot &snapshot, const Order &order)
    : checker_(checker), snapshot_(snapshot), order_(order),
      sought_(order.sought.begin(), order.sought.begin() + order.soughtCount) {
  detour.isCopy = true;
  checker.reporter->leaveJournal();
  checker.doubts.reopenUnsettled();
  checker.detector.skipAccesses(true);
  // A team's static loops are dealt alike from the start of its region.
  if (order.plan) attempt_.emplace(*order.plan, order.mostSteps, checker.detector, snapshot);
}

void Replay::beginPhase() {
  if (checker_.strands.phase() != order_.phase) return;
  checker_.spawns.divertAll();
  if (attempt_) {
    threads::clockLog = nullptr;
    detour.mostPolls = order_.mostPolls;
    detour.observer = &*attempt_;
    attempt_->beginPhase();
    return;
  }
  checker_.detector.skipAccesses(false);
  if (order_.keepsEveryReader) checker_.log->watchEverything();
  detour.observer = &locator_.emplace(checker_.detector, [this] {
    if (sought_.empty() && (open_.empty() || ++pausesSinceFound_ > kMostLaterPauses))
      snapshot_.leave(Outcome::Finished);
  });
}

void Replay::endPhase(bool isExit) {
  if (!isExit && checker_.strands.phase() != order_.phase) return;
  if (attempt_) snapshot_.leave(attempt_->outcome());
  snapshot_.leave(sought_.empty() ? Outcome::Finished : Outcome::WentAstray);
}

bool Replay::raise(const Doubt &doubt, const Conflict &conflict) {
  if (!locator_) return false;
  const bool isSought = sought_.erase(doubt.key) != 0;
  if (!isSought && !order_.keepsEveryReader && !open_.contains(doubt.key)) return false;
  const Whereabouts where = locator_->find(conflict.first, doubt.key.grounds.isOnOneWorker);
  std::set<StrandId> &firsts = open_[doubt.key];
  if (firsts.insert(where.first.strand).second)
    send({Message::Kind::Doubt, doubt.key, where, firsts.size() == 1 ? doubt.finding : Finding()});
  const bool wantsMore = doubt.key.grounds.isHandedOver && firsts.size() < kMostHandOvers;
  if (!wantsMore) open_.erase(doubt.key);
  return wantsMore;
}

} // namespace spawnsan
