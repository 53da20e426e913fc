#include "detector/check/strands/checked_strands.h"

#include "detector/check/checker.h"
#include "runtime/strands/fiber.h"

namespace spawnsan {

using strands::Worker;

CheckedStrands::CheckedStrands(Checker &checker)
    : StrandEvents(checker.detector), checker_(checker), iterations_(checker.detector) {
  checker.detector.addKeeper(boundaries_);
}

void CheckedStrands::prepareToFork(const void *frame) {
  if (!checker_.reporter->hasSpawned()) checker_.reporter->spawned();
  if (!checker_.detector.isIdle() || strands::hasCompany()) return;
  checker_.objects.noteOutermostFork(frame);
  Strand &root = strands::rootStrand();
  if (std::exchange(root.id, strands::mix(0, phase_)) == strands::mix(0, phase_)) return;
  root.forks = root.steps = 0;
  boundaries_.regionStart = checker_.detector.state().header.nextRecord;
  strands::currentFiber().worker->forgetMarks();
  checker_.trials.beginRegion();
}

void CheckedStrands::endPhase() {
  checker_.quarantine.releaseAll();
  checker_.livelock.endPhase();
  checker_.trials.endPhase();
  ++phase_;
  checker_.trials.beginPhase();
}

void CheckedStrands::fork(Strand &child, const ForkTraits &traits) {
  if (child.mobility == Mobility::Piece) iterations_.beginRun(child, checker_.caller());
  StrandEvents::fork(child, traits);
}

void CheckedStrands::end(Strand &strand, Token &group) {
  if (std::exchange(skipsRunning_, false)) checker_.detector.skipAccesses(false);
  iterations_.endRunOf(strand);
  StrandEvents::end(strand, group);
}

/// A copy has its own reasons to skip accesses.
void CheckedStrands::skipRunning() {
  skipsRunning_ = !checker_.trials.replay();
  if (skipsRunning_) checker_.detector.skipAccesses(true);
}

void CheckedStrands::join(Token &group) {
  StrandEvents::join(group);
  if (checker_.detector.isIdle()) endPhase();
}

bool CheckedStrands::mayHaveToldWorker() const { return strands::currentFiber().worker->isDistinct(); }

void CheckedStrands::exchange(Belongings &other) {
  other.dynamicLocals.swap(checker_.objects.dynamicLocals());
  checker_.views.exchange(other.views);
  checker_.lanes.exchange(other.lanes);
}

void CheckedStrands::switchFiber(Attached &from, Attached &to, unsigned worker) {
  iterations_.endRun();
  StrandEvents::switchFiber(from, to, worker);
  if (from == to) return;
  if (!checker_.objects.dynamicLocals().empty() || checker_.views.any() || checker_.lanes.any())
    exchange(belongings_[from.get()]);
  if (auto kept = belongings_.extract(to.get())) exchange(kept.mapped());
}

void CheckedStrands::borrowed(unsigned worker) {
  std::vector<RecordId> &times = boundaries_.borrowedAt;
  if (worker >= times.size()) times.resize(worker + 1, kFirstRecord);
  times[worker] = checker_.detector.state().header.nextRecord;
}

Worker &CheckedStrands::answerableFor(Worker &worker, RecordId record) const {
  Worker *answerable = &worker;
  while (answerable->lender &&
         (!answerable->isBorrowed || record < boundaries_.borrowedAt[answerable->index]))
    answerable = answerable->lender;
  return *answerable;
}

Worker *CheckedStrands::workerOfBoth(Handle earlier) const {
  Worker &running = *strands::currentFiber().worker;
  Worker &answerable = answerableFor(running, recordOf(earlier));
  Worker &other = Worker::numbered(checker_.detector.handOvers().workerOf(earlier));
  if (&answerableFor(other, recordOf(earlier)) != &answerable) return nullptr;
  if (running.isDistinct()) answerable.markDistinct();
  return &answerable;
}

bool CheckedStrands::mayBeReplicated(std::uintptr_t address) const {
  if (checker_.objects.isOlderThanFork(address)) return false;
  const auto block = checker_.detector.heap().containing(address);
  return !block || !isOlderThanRegion(block->allocation);
}

void CheckedStrands::Boundaries::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  visit(regionStart);
  for (RecordId &time : borrowedAt) visit(time);
}

} // namespace spawnsan
