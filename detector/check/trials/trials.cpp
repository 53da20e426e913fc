#include "detector/check/trials/trials.h"

#include "detector/check/checker.h"
#include "detector/check/trials/replay.h"
#include "runtime/platform/process_facts.h"
#include "runtime/strands/polling.h"
#include "runtime/threads/clock_log.h"

namespace spawnsan {

using State = Doubt::State;

namespace {

std::string describe(const Ending &ending) {
  switch (ending.outcome) {
  case Outcome::Finished:
  case Outcome::FinishedAfterWait:
  case Outcome::WentAstray:
    return "the program took another course when it was run again, as it may if it goes by a clock";
  case Outcome::Crashed:
    return "the program crashed in the trial";
  case Outcome::ReachedBound:
    return "the trial reached its bound";
  case Outcome::Stopped:
    return "the program deadlocked in the trial, or could not be followed there";
  case Outcome::NeededInput:
    return "the program reads input there that cannot be read twice, as from a pipe; give it a file";
  case Outcome::NeededMessage:
    return "the program waits for an MPI message there, which cannot be received twice; put a barrier "
           "between";
  case Outcome::NeededCall:
    return "the program makes system call " + std::to_string(ending.call) + " there, which a trial may not";
  case Outcome::NotConfined:
    return "trials need seccomp filters, which this system refuses";
  case Outcome::NoCopy:
    return "the process could not be copied, which needs memory and /proc";
  case Outcome::NoPlan:
    return "SpawnSan knows of no schedule that would part them";
  }
  return {};
}

} // namespace

Trials::Trials(Checker &checker) : checker_(checker) {}
Trials::~Trials() = default;

/// A trial runs the program again from the snapshot. But a new one costs a copy of each page that is written
/// afterwards, which a program with no doubts should hardly notice.
bool Trials::isWorthRenewing(bool isAtBarrier) {
  constexpr std::size_t kSmall = std::size_t{64} << 20;
  constexpr unsigned kMostOfSmall = 32;
  if (snapshots_ == 0 || sitesToRetry_.contains(site_)) return true;
  // A trial cannot get past a message, nor past input from a pipe. New doubts mostly come with new code.
  if (hasHadMessage_)
    return knownSites_.insert(site_).second ||
           (snapshots_ < kMostOfSmall && platform::memoryUse().resident < kSmall);
  // Only from the start of their region can a trial deal static loops alike.
  if (isAtBarrier) return false;
  if (knownSites_.insert(site_).second &&
      (platform::readCount() != readCount_ || strands::Worker::areOthersAtWork() ||
       (threads::clockLog && threads::clockLog->isFull())))
    return true;
  return withJudge_.empty() && Clock::now() >= nextRenewal_;
}

void Trials::renewIfWorthIt(bool isAtBarrier) {
  constexpr std::size_t kBytesPerNanosecond = 2;
  const Handle caller = checker_.caller();
  site_ = caller != kNobody ? &checker_.detector.state().siteFor(caller) : nullptr;
  const int programsErrno = errno;
  isSnapshotOfPhase_ = false;
  if (isWorthRenewing(isAtBarrier)) {
    hearJudge();
    const Clock::time_point start = Clock::now();
    ++snapshots_;
    knownSites_.insert(site_);
    isSnapshotOfPhase_ = true;
    hasHadMessage_ = false;
    if (isAtBarrier) region_.reset();
    if (const auto order = snapshot_.take(checker_.detector.disposableMemory())) {
      replay_ = std::make_unique<Replay>(checker_, snapshot_, *order);
    } else {
      const auto cost = Clock::now() - start +
                        std::chrono::nanoseconds(platform::memoryUse().resident / kBytesPerNanosecond);
      nextRenewal_ = Clock::now() + (cost * (hasTried_ ? 20 : 100));
      readCount_ = platform::readCount();
    }
  }
  errno = programsErrno;
}

void Trials::beginRegion() {
  if (strands::director) return;
  region_ = checker_.strands.phase();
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
  if (!withJudge_.empty() && snapshot_.hasAnswer()) hearJudge();
  if (!recurring_.empty()) retryIfShort();
  if (!pending_.empty()) settle();
}

void Trials::raise(Doubt &doubt, const Conflict &conflict) {
  if (strands::director) return;
  // One that has failed before needs a better snapshot.
  if (!replay_ && !doubt.obstacle.empty() && !isSnapshotOfPhase_) return;
  doubt.state = State::Pending;
  if (replay_) {
    if (replay_->raise(doubt, conflict)) doubt.state = State::Untried;
    return;
  }
  pending_.push_back(&doubt);
  if (checker_.options.halts || checker_.options.traps) settle();
}

void Trials::noteRecurrence(Doubt &doubt) {
  constexpr unsigned kMostRetriedPhases = 8;
  if (!replay_ && doubt.key.grounds.isHandedOver && retriedPhases_ < kMostRetriedPhases)
    recurring_.push_back(&doubt);
}

/// A later round may skip the wait that made the first one sound.
void Trials::retryIfShort() {
  constexpr std::uint64_t kShortPhase = 1 << 12;
  const std::vector<Doubt *> recurring = std::exchange(recurring_, {});
  if (checker_.detector.effort() - effortBeforePhase_ > kShortPhase) return;
  ++retriedPhases_;
  hearJudge();
  for (Doubt *doubt : recurring) {
    if (doubt->state != State::Excused) continue;
    doubt->state = State::Pending;
    doubt->wasExcused = true;
    pending_.push_back(doubt);
  }
}

/// A report shows the checked run. A trial may reverse the accesses, and meet a local that has lost its name.
void Trials::adopt(const Finding &race) {
  if (checker_.log->isKnown(race)) return;
  const report::RaceKey found = report::raceKey(race.race);
  const bool isNameless = found.name.empty() && found.storage != report::Storage::Heap;
  const auto &all = checker_.doubts.all();
  const auto doubt = std::ranges::find_if(all, [&](const Doubt &each) {
    return isNameless ? each.race.lesser == found.lesser && each.race.greater == found.greater
                      : each.race == found;
  });
  checker_.log->adopt(doubt != all.end() ? doubt->finding : race);
}

bool Trials::hasRaced(Doubt &doubt) {
  if (checker_.log->isKnown(doubt.finding)) doubt.state = State::Raced;
  return doubt.state == State::Raced;
}

std::vector<std::string> Trials::makeOrder() const {
  constexpr std::uint64_t kSparePolls = 1 << 10;
  constexpr std::uint64_t kSpareSteps = 1 << 22;
  const auto mayHideOthers = [](const Doubt *doubt) {
    const bool isDistinct = strands::currentFiber().worker->isDistinct();
    if (doubt->finding.race.first.kind == report::AccessKind::Read)
      return doubt->key.grounds.isHandedOver || isDistinct;
    // A strand's write to its worker's slot stands for the earlier ones, though it may read the slot as
    // anyone's.
    const report::Storage storage = doubt->key.object.storage;
    return isDistinct && doubt->key.grounds.dependsOnWorker &&
           (storage == report::Storage::Global || storage == report::Storage::Heap);
  };
  const std::uint64_t longest =
      std::max(strands::pollCounts.longestFruitless, strands::currentFiber().fruitless);
  const Order order{.region = region_,
                    .phase = checker_.strands.phase(),
                    .mostPolls = (2 * longest) + kSparePolls,
                    .mostSteps = (8 * strands::pollCounts.total) + kSpareSteps,
                    .mayHideOthers = std::ranges::any_of(withJudge_, mayHideOthers),
                    .hasRace = checker_.reporter->hasRace()};
  std::vector parts{std::string(bytesOf(order))};
  for (const Doubt &doubt : checker_.doubts.all())
    if (doubt.state == State::Excused)
      parts.emplace_back(bytesOf(Heading{Heading::Kind::Verdict, doubt.key}));
  for (const Doubt *doubt : withJudge_)
    parts.emplace_back(bytesOf(Heading{Heading::Kind::Doubt, doubt->key, digestOf(doubt->finding)}));
  return parts;
}

void Trials::settle() {
  constexpr std::chrono::milliseconds kShortRun{20};
  hearJudge();
  const OwnWork scope;
  withJudge_ = std::exchange(pending_, {});
  std::erase_if(withJudge_, [&](Doubt *doubt) { return hasRaced(*doubt); });
  if (withJudge_.empty()) return;
  sitesToRetry_.erase(site_);
  hasTried_ = true;
  // The program goes on meanwhile, unless it could change a file that the trials have yet to read.
  const bool goesOn = !checker_.options.halts && !checker_.options.traps && snapshot_.age() > kShortRun &&
                      !hasHadMessage_ && platform::readCount() == readCount_;
  const std::chrono::seconds spareTime{checker_.reporter->hasRace() ? 1 : 10};
  hasJudgeArrived_ = snapshot_.start(makeOrder(), spareTime);
  if (!hasJudgeArrived_ || !goesOn) hearJudge();
}

void Trials::hearJudge() {
  if (withJudge_.empty()) return;
  const OwnWork scope;
  const Answer answer = snapshot_.awaitAnswer();
  std::map<DoubtKey, Ending> verdicts;
  for (std::string_view rest : answer.messages) {
    const Heading message = takeHeading(rest);
    switch (message.kind) {
    case Heading::Kind::Doubt:
      if (Doubt *hidden = checker_.doubts.add(message.key, decodeFinding(rest))) withJudge_.push_back(hidden);
      break;
    case Heading::Kind::Verdict:
      verdicts[message.key] = message.ending;
      break;
    case Heading::Kind::Race:
      adopt(decodeFinding(rest));
      break;
    case Heading::Kind::Gap:
      checker_.log->cannotVouch(rest);
    }
  }
  for (Doubt *doubt : std::exchange(withJudge_, {})) {
    if (hasRaced(*doubt)) continue;
    const auto verdict = verdicts.find(doubt->key);
    if (doubt->wasExcused || (verdict != verdicts.end() && verdict->second.isFinished())) {
      doubt->state = State::Excused;
      continue;
    }
    const Ending ending = verdict != verdicts.end() ? verdict->second : Ending(answer);
    doubt->obstacle = describe(ending);
    // A newer snapshot may lie past what stopped the copy. The program has waited in each of these cases.
    const bool mayRetry =
        !isSnapshotOfPhase_ && (!hasJudgeArrived_ || ending.outcome == Outcome::NeededInput ||
                                ending.outcome == Outcome::NeededMessage);
    doubt->state = mayRetry ? State::Untried : State::Abandoned;
    if (mayRetry) sitesToRetry_.insert(site_);
  }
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

void Trials::finish() {
  if (replay_) return replay_->endPhase(/*isExit=*/true);
  if (!pending_.empty()) settle();
  hearJudge();
  summarise();
  recurring_.clear();
  checker_.doubts.clear();
  snapshot_.drop();
  snapshots_ = 0;
}

void Trials::startAfresh() {
  snapshot_.disown();
  snapshots_ = 0;
  isSnapshotOfPhase_ = false;
  pending_.clear();
  recurring_.clear();
  withJudge_.clear();
  checker_.doubts.clear();
}

} // namespace spawnsan
