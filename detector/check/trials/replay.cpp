#include "detector/check/trials/replay.h"

#include "detector/check/checker.h"
#include "runtime/strands/polling.h"
#include "runtime/threads/clock_log.h"

namespace spawnsan {

using strands::detour;

namespace {

/// As Detector::effort(). A search goes on for this long to find more pairs, and takes those that are no
/// longer.
constexpr std::uint64_t kWindow = 1 << 19;

Order orderIn(std::string_view bytes) {
  Order order{};
  readFrom(bytes, order);
  return order;
}

} // namespace

Replay::Replay(Checker &checker, Snapshot &snapshot, const std::vector<std::string> &order)
    : checker_(checker), snapshot_(snapshot), order_(orderIn(order.front())),
      judge_(order_, checker.options, snapshot) {
  detour.isCopy = true;
  checker.reporter->leaveJournal();
  checker.detector.skipAccesses(true);
  for (std::string_view bytes : std::span(order).subspan(1)) {
    const Heading message = takeHeading(bytes);
    checker.doubts.add(message.key, {});
    const bool isNew = message.kind == Heading::Kind::Doubt;
    checker.doubts.find(message.key)->state = isNew ? Doubt::State::Untried : Doubt::State::Excused;
    if (isNew) judge_.add(message);
  }
  checker.doubts.reopenUnsettled();
}

void Replay::beginRegion() {
  if (checker_.strands.phase() == order_.region) arrive();
}

void Replay::passBarrier() {
  if (!order_.region) arrive();
}

void Replay::arrive() {
  {
    const OwnWork scope;
    snapshot_.arrive();
    hasArrived_ = true;
    // A team's static loops are dealt alike from the start of its region.
    takeUp(judge_.locate());
  }
  beginPhase();
}

void Replay::takeUp(std::optional<Errand> errand) {
  errand_ = std::move(errand);
  if (errand_ && errand_->plan)
    attempt_.emplace(*errand_->plan, errand_->bounds.mostSteps, checker_.detector);
}

void Replay::beginPhase() {
  if (!hasArrived_ || checker_.strands.phase() != order_.phase) return;
  checker_.spawns.divertAll();
  if (attempt_)
    beginAttempt();
  else if (errand_)
    beginSearch();
  else
    detour.observer = this;
}

void Replay::beginAttempt() {
  threads::clockLog = nullptr;
  detour.mostPolls = errand_->bounds.mostPolls;
  detour.observer = &*attempt_;
  attempt_->beginPhase();
}

void Replay::beginSearch() {
  missing_ = errand_->sought;
  for (const DoubtKey &key : missing_) soughtSites_.insert(key.withNoGrounds());
  // Word of an access may travel through a flag that races.
  if (!order_.hasAnyRace) focus_.emplace(checker_.detector, checker_.objects, missing_);
  checker_.detector.skipAccesses(false);
  if (errand_->keepsEveryAccess) checker_.log->watchEverything();
  const bool looksFurther =
      errand_->keepsEveryAccess ||
      std::ranges::any_of(missing_, [](const DoubtKey &key) { return key.grounds.isHandedOver; });
  detour.observer = &locator_.emplace(checker_.detector, [this, looksFurther] {
    if (missing_.empty() && (!looksFurther || checker_.detector.effort() - effortWhenFound_ > kWindow))
      endSearch();
  });
}

void Replay::endSearch() {
  for (const auto &[key, sample] : found_)
    for (const Whereabouts &where : sample.others())
      send({.kind = Heading::Kind::Doubt, .key = key, .where = where, .bounds = Bounds::soFar()});
  Mailbox::leave(Outcome::Finished);
}

void Replay::reaches(Strand &strand, strands::Step step, const volatile void * /*object*/) {
  if (step == strands::Step::HarmlessSpawn) return;
  ++strand.steps;
  if (step != strands::Step::Fork) return;
  {
    const OwnWork scope;
    takeUp(judge_.makeTrials(++forks_));
  }
  if (attempt_) beginAttempt();
}

void Replay::endPhase(bool isExit) {
  if (!isExit && checker_.strands.phase() != order_.phase) return;
  if (attempt_) Mailbox::leave(attempt_->ending());
  if (locator_) endSearch();
  Mailbox::leave(Outcome::WentAstray);
}

void Replay::noteRace(const Conflict &conflict) {
  // The hook before an atomic makes it the call in progress.
  if (locator_ && conflict.firstWrites && !conflict.secondWrites)
    locator_->noteRacingRead(conflict.first, /*isAtomic=*/conflict.second == checker_.caller());
}

void Replay::noteGroundless(std::uint64_t first, std::uint64_t second) {
  for (auto key = missing_.lower_bound({first, second, {}, {}});
       key != missing_.end() && key->first == first && key->second == second; ++key)
    if (groundless_.insert(*key).second) send({Heading::Kind::Verdict, *key});
}

bool Replay::raise(const Doubt &doubt, const Conflict &conflict) {
  if (!locator_) {
    if (!doubt.key.grounds.isOnOneWorker) send({Heading::Kind::Doubt, doubt.key});
    return false;
  }
  if (!isOfInterest(doubt.key)) return false;
  if (missing_.erase(doubt.key) != 0) effortWhenFound_ = checker_.detector.effort();
  const Whereabouts where = locator_->find(conflict.first, doubt.key.grounds);
  const auto [entry, isFirst] = found_.try_emplace(doubt.key, where, checker_.detector.effort());
  if (isFirst) {
    Heading heading{
        .kind = Heading::Kind::Doubt, .key = doubt.key, .where = where, .bounds = Bounds::soFar()};
    const bool isNew = doubt.finding.isDescribed() && mayReveal(doubt.key);
    if (isNew) heading.race = digestOf(doubt.finding);
    send(heading, isNew ? encode(doubt.finding) : "");
  } else if (where.length <= kWindow) {
    entry->second.add(where);
  }
  return doubt.key.grounds.isHandedOver &&
         checker_.detector.effort() - entry->second.effortBefore() <= kWindow;
}

} // namespace spawnsan
