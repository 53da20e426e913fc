#include "detector/check/trials/trials.h"

#include "detector/check/checker.h"
#include "detector/check/process.h"
#include "detector/check/trials/replay.h"
#include "runtime/platform/process_facts.h"
#include "runtime/strands/polling.h"
#include "runtime/threads/clock_log.h"

namespace spawnsan {

using State = Doubt::State;

namespace {

bool isClockLogFull() { return threads::clockLog && threads::clockLog->isFull(); }

} // namespace

Trials::Trials(Checker &checker) : checker_(checker) {}
Trials::~Trials() = default;

/// A trial runs the program again from the snapshot. But a new one costs a copy of each page that is written
/// afterwards, which a program with no doubts should hardly notice.
bool Trials::isWorthRenewing(bool isAtBarrier) {
  constexpr std::size_t kSmall = std::size_t{64} << 20;
  constexpr unsigned kMostOfSmall = 32;
  if (snapshots_ == 0 || hearings_.needSnapshotAt(occasion_.site)) return true;
  // A trial cannot get past a message, nor past input from a pipe. New doubts mostly come with new code.
  if (hasHadMessage_)
    return knownSites_.insert(occasion_.site).second ||
           (snapshots_ < kMostOfSmall && platform::memoryUse().resident < kSmall);
  // Only from the start of their region can a trial deal static loops alike.
  if (isAtBarrier) return false;
  if (knownSites_.insert(occasion_.site).second &&
      (platform::readCount() != readCount_ || strands::Worker::areOthersAtWork() || isClockLogFull()))
    return true;
  if (hearings_.needSnapshot()) return false;
  // The next judge would take as long to come to its phase as the last.
  return timeLostToJudges_ > 2 * costOfRenewal_ ||
         Clock::now() - renewedAt_ >= costOfRenewal_ * (hasTried_ ? 20 : 100);
}

void Trials::renewIfWorthIt(bool isAtBarrier) {
  constexpr std::size_t kBytesPerNanosecond = 2;
  const Handle caller = checker_.caller();
  occasion_.site = caller != kNobody ? &checker_.detector.state().siteFor(caller) : nullptr;
  const int programsErrno = errno;
  occasion_.isSnapshotOfPhase = false;
  if (isWorthRenewing(isAtBarrier)) {
    if (hearings_.needSnapshot() || isClockLogFull()) hearings_.closeAll();
    const Clock::time_point start = Clock::now();
    ++snapshots_;
    knownSites_.insert(occasion_.site);
    occasion_.isSnapshotOfPhase = true;
    hasHadMessage_ = false;
    if (isAtBarrier) occasion_.region.reset();
    // The shadow has the identities of locks, which must last while one is held.
    const auto disposable = checker_.strands.doesAnyFiberHoldLocks() ? std::vector<std::span<char>>()
                                                                     : checker_.detector.disposableMemory();
    if (const auto order = snapshot_.take(disposable)) {
      replay_ = std::make_unique<Replay>(checker_, snapshot_, *order);
    } else {
      renewedAt_ = Clock::now();
      costOfRenewal_ =
          renewedAt_ - start + std::chrono::nanoseconds(platform::memoryUse().resident / kBytesPerNanosecond);
      timeLostToJudges_ = {};
      readCount_ = platform::readCount();
    }
  }
  errno = programsErrno;
}

void Trials::beginRegion() {
  if (strands::director) return;
  occasion_.region = checker_.strands.phase();
  hasUsedFiles_ = false;
  effortBeforePhase_ = checker_.detector.effort();
  if (!replay_) renewIfWorthIt(/*isAtBarrier=*/false);
  if (replay_) replay_->beginRegion();
}

void Trials::beginPhase() {
  strands::pollCounts = {};
  effortBeforePhase_ = checker_.detector.effort();
  if (replay_) return replay_->beginPhase();
  if (strands::director || !strands::hasCompany()) return;
  renewIfWorthIt(/*isAtBarrier=*/true);
  if (replay_) replay_->passBarrier();
}

void Trials::noteMessage() {
  if (replay_) Mailbox::leave(Outcome::NeededMessage);
  hasHadMessage_ = true;
}

void Trials::endPhase() {
  if (replay_) return replay_->endPhase(/*isExit=*/false);
  const bool hadEarlyHearing = std::exchange(hasEarlyHearing_, false);
  if (hadEarlyHearing) hearings_.endPhase();
  hearings_.closeAnswered();
  retry(retries_.endPhase(checker_.detector.effort() - effortBeforePhase_));
  if (!pending_.empty() || hadEarlyHearing) settle();
  if (!strands::hasCompany()) awaitArrivals();
}

void Trials::awaitArrivals() {
  if (!std::exchange(areJudgesOnTheirWay_, false)) return;
  const Clock::time_point start = Clock::now();
  hearings_.awaitArrivals();
  timeLostToJudges_ += Clock::now() - start;
}

void Trials::noteUseOfFiles() {
  hasUsedFiles_ = true;
  if (!replay_) awaitArrivals();
}

void Trials::raise(Doubt &doubt, const Conflict &conflict) {
  if (strands::director) return;
  // One that has failed before needs a better snapshot.
  if (!replay_ && !doubt.obstacle.empty() && !occasion_.isSnapshotOfPhase) return;
  doubt.state = State::Pending;
  if (replay_) {
    if (replay_->raise(doubt, conflict)) doubt.state = State::Untried;
    return;
  }
  doubt.isOfDistinctWorker = strands::currentFiber().worker->isDistinct();
  pending_.push_back(&doubt);
  effortAtLastRaise_ = checker_.detector.effort();
  if (checker_.options.halts || checker_.options.traps) settle();
}

/// Most doubts of a long phase arise at its start. Another core can try them while the phase goes on.
void Trials::hearEarlyIfQuiet() {
  constexpr std::uint64_t kLeastQuietSpell = 1 << 18;
  // Any later doubt would need a second search, up to here again.
  const std::uint64_t spell = std::max(kLeastQuietSpell, 2 * (effortAtLastRaise_ - effortBeforePhase_));
  if (checker_.detector.effort() - effortAtLastRaise_ < spell) return;
  hasEarlyHearing_ = true;
  openHearing();
}

void Trials::retry(const std::vector<Doubt *> &doubts) {
  if (std::ranges::count(doubts, State::Pending, &Doubt::state) != 0) hearings_.closeAll();
  for (Doubt *doubt : doubts) {
    if (doubt->state != State::Excused) continue;
    doubt->state = State::Pending;
    doubt->wasExcused = true;
    pending_.push_back(doubt);
  }
}

void Trials::openHearing() {
  hasTried_ = areJudgesOnTheirWay_ = true;
  hearings_.open(std::exchange(pending_, {}), occasion_);
}

void Trials::settle() {
  constexpr std::chrono::milliseconds kShortRun{20};
  const OwnWork scope;
  if (!pending_.empty()) openHearing();
  hearings_.endPhase();
  // The program goes on meanwhile, unless it could change a file that the trials have yet to read.
  if (checker_.options.halts || checker_.options.traps || platform::timeUsed() <= kShortRun ||
      hasHadMessage_ || hasUsedFiles_ || hasMappedFile_ || platform::readCount() != readCount_)
    hearings_.closeAll();
  else
    failOnFatalSignals();
}

void Trials::summarise() {
  if (strands::director) return;
  for (const Doubt &doubt : checker_.doubts.all()) {
    if (doubt.state == State::Raced || checker_.log->isKnown(doubt.finding)) continue;
    const bool isExcused = doubt.state == State::Excused;
    if (!isExcused && checker_.log->adoptIfSuppressed(doubt.finding)) continue;
    const Grounds grounds = doubt.key.grounds;
    checker_.reporter->doubt(
        {doubt.finding.race, grounds.dependsOnWorker, grounds.isHandedOver, isExcused ? "" : doubt.obstacle});
  }
}

void Trials::awaitJudges() {
  hearings_.endPhase();
  hearings_.closeAll();
}

void Trials::finish() {
  if (replay_) return replay_->endPhase(/*isExit=*/true);
  hearings_.endPhase();
  if (!pending_.empty()) settle();
  hearings_.closeAll();
  summarise();
  hasEarlyHearing_ = false;
  retries_ = {};
  checker_.doubts.clear();
  snapshot_.drop();
  snapshots_ = 0;
}

void Trials::startAfresh() {
  snapshot_.disown();
  snapshots_ = 0;
  occasion_.isSnapshotOfPhase = false;
  pending_.clear();
  retries_ = {};
  hearings_.disown();
  hasEarlyHearing_ = false;
  checker_.doubts.clear();
}

} // namespace spawnsan
