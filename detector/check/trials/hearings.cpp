#include "detector/check/trials/hearings.h"

#include "detector/check/checker.h"
#include "runtime/platform/process_facts.h"
#include "runtime/strands/fiber.h"

#include <cassert>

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

bool mayHideOthers(const Doubt *doubt) {
  const bool isDistinct = doubt->isOfDistinctWorker || strands::currentFiber().worker->isDistinct();
  if (doubt->finding.race.first.kind == report::AccessKind::Read)
    return doubt->key.grounds.isHandedOver || isDistinct;
  // A strand's write to its worker's slot stands for the earlier ones, though it may read the slot as
  // anyone's.
  const report::Storage storage = doubt->key.object.storage;
  return isDistinct && doubt->key.grounds.dependsOnWorker &&
         (storage == report::Storage::Global || storage == report::Storage::Heap);
}

} // namespace

/// A report shows the checked run. A trial may reverse the accesses, and meet a local that has lost its name.
void Hearings::adopt(const Finding &race) {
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

bool Hearings::hasRaced(Doubt &doubt) {
  if (checker_.log->isKnown(doubt.finding)) doubt.state = State::Raced;
  return doubt.state == State::Raced;
}

bool Hearings::hasRoom() const {
  return open_.empty() || open_.size() < std::min(Snapshot::kDesks, affordableCopies());
}

void Hearings::open(std::vector<Doubt *> doubts, const Occasion &occasion) {
  const OwnWork scope;
  while (!hasRoom()) closeOldest();
  std::erase_if(doubts, [&](Doubt *doubt) { return hasRaced(*doubt); });
  if (doubts.empty()) return;
  sitesToRetry_.erase(occasion.site);
  Order order{.region = occasion.region,
              .phase = checker_.strands.phase(),
              .mayHideOthers = std::ranges::any_of(doubts, mayHideOthers),
              .bounds = Bounds::soFar()};
  callJudge(open_.emplace_back(Hearing{.doubts = std::move(doubts),
                                       .occasion = occasion,
                                       .order = order,
                                       .effort = checker_.detector.effort()}));
}

void Hearings::callJudge(Hearing &hearing) {
  hearing.order.hasRace = checker_.reporter->hasRace();
  hearing.order.hasAnyRace = checker_.log->hasAny();
  std::vector parts{std::string(bytesOf(hearing.order))};
  // Those that are with other judges are no concern of this one.
  for (const Doubt &doubt : checker_.doubts.all())
    if (doubt.state == State::Excused || doubt.state == State::Pending)
      parts.emplace_back(bytesOf(Heading{Heading::Kind::Verdict, doubt.key}));
  for (const Doubt *doubt : hearing.doubts)
    parts.emplace_back(bytesOf(Heading{Heading::Kind::Doubt, doubt->key, digestOf(doubt->finding)}));
  hearing.desk = snapshot_.start(parts, std::chrono::seconds(hearing.order.hasRace ? 1 : 10));
}

void Hearings::endPhase() {
  for (Hearing &hearing : open_) {
    if (!std::exchange(hearing.isInPhase, false)) continue;
    hearing.hadLowBounds = hearing.effort != checker_.detector.effort();
    hearing.order.bounds = Bounds::soFar();
  }
}

void Hearings::awaitArrivals() {
  const auto arrives = [](const Hearing &hearing) { return Snapshot::awaitArrival(hearing.desk); };
  if (std::ranges::count_if(open_, arrives) == std::ssize(open_)) return;
  // The doubts of one that failed may arise again, and then get a newer snapshot.
  while (!open_.empty() && !open_.front().isInPhase) closeOldest();
}

void Hearings::closeAnswered() {
  while (!open_.empty() && Snapshot::hasAnswer(open_.front().desk)) closeOldest();
}

void Hearings::closeAll() {
  while (!open_.empty()) closeOldest();
}

void Hearings::closeOldest() {
  const OwnWork scope;
  Hearing &hearing = open_.front();
  assert(!hearing.isInPhase);
  for (hear(hearing); !hearing.doubts.empty(); hear(hearing)) callJudge(hearing);
  open_.pop_front();
}

/// Returns the verdicts, and adds the doubts that the checked run could not see.
std::map<DoubtKey, Ending> Hearings::takeIn(const Answer &answer, std::vector<Doubt *> &doubts) {
  std::map<DoubtKey, Ending> verdicts;
  for (std::string_view rest : answer.messages) {
    const Heading message = takeHeading(rest);
    switch (message.kind) {
    case Heading::Kind::Doubt:
      if (Doubt *hidden = checker_.doubts.add(message.key, decodeFinding(rest))) doubts.push_back(hidden);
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
  return verdicts;
}

/// Leaves the doubts that deserve another judge, with the bounds of the whole phase.
void Hearings::hear(Hearing &hearing) {
  const bool hasArrived = Snapshot::awaitArrival(hearing.desk);
  const Answer answer = snapshot_.awaitAnswer(hearing.desk);
  const std::map<DoubtKey, Ending> verdicts = takeIn(answer, hearing.doubts);
  const bool getsAnother = std::exchange(hearing.hadLowBounds, false) && hasArrived;
  for (Doubt *doubt : std::exchange(hearing.doubts, {})) {
    if (hasRaced(*doubt)) continue;
    const auto verdict = verdicts.find(doubt->key);
    const Ending ending = verdict != verdicts.end() ? verdict->second : Ending(answer);
    if (doubt->wasExcused || (verdict != verdicts.end() && ending.isFinished())) {
      doubt->state = State::Excused;
      continue;
    }
    // Once there is a race, the trials' bound is their number.
    if (getsAnother && !checker_.reporter->hasRace()) {
      hearing.doubts.push_back(doubt);
      continue;
    }
    doubt->obstacle = describe(ending);
    // A newer snapshot may lie past what stopped the copy. The program has waited in each of these cases.
    const bool mayRetry =
        !hearing.occasion.isSnapshotOfPhase &&
        (!hasArrived || ending.outcome == Outcome::NeededInput || ending.outcome == Outcome::NeededMessage);
    doubt->state = mayRetry ? State::Untried : State::Abandoned;
    if (mayRetry) sitesToRetry_.insert(hearing.occasion.site);
  }
}

} // namespace spawnsan
