#include "detector/check/findings/race_log.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/check/process.h"

#include <cerrno>

namespace spawnsan {

RaceLog::RaceLog(Checker &checker) : checker_(checker), triage_(checker.options) {}

RaceLog::Places RaceLog::placesOf(const Conflict &conflict) const {
  Labels &labels = checker_.labels;
  const report::Rule *rule = labels.ruleFor(conflict.first);
  if (!rule) rule = labels.ruleFor(conflict.second);
  return {labels.placeOf(conflict.first), labels.placeOf(conflict.second), rule};
}

Ruling RaceLog::count(Known known) {
  checker_.reporter->addCount(known.index);
  return known.ruling;
}

Ruling RaceLog::race(const Conflict &conflict) {
  // No strand or worker makes a lasting access, so nothing that is known of them excuses its conflicts.
  const bool joinsStrands = !conflict.firstLasts;
  if (joinsStrands && (checker_.views.excuses(conflict) || checker_.perWorker.excuses(conflict)))
    return Ruling::Settled;
  if (joinsStrands && checker_.lanes.separate(conflict) && checker_.lanes.mayAllow(conflict))
    return Ruling::Settled;
  const Places places = placesOf(conflict);
  if (checker_.unchecked.guesses.involvesOne(conflict)) return judgeGuess(conflict, places);
  if (const auto objects = byPlaces_.find(places); objects != byPlaces_.end())
    if (const auto known = objects->second.find(checker_.objects.keyOf(conflict));
        known != objects->second.end())
      return count(known->second);
  if (joinsStrands && checker_.objects.isCoincidence(conflict)) return Ruling::Settled;
  if (!doubt.empty()) {
    cannotVouch("SpawnSan cannot tell whether conflicting accesses are ordered by " + doubt);
    return Ruling::Settled;
  }
  if (byKey_.size() == kMaxRaces) {
    cannotVouch("only the first " + std::to_string(kMaxRaces) + " races of a process are kept");
    return Ruling::Settled;
  }
  const int savedErrno = errno;
  const Ruling ruling = addRace(conflict, places);
  errno = savedErrno;
  return ruling;
}

/// Rules and comments excuse it as they would a race.
Ruling RaceLog::judgeGuess(const Conflict &conflict, const Places &places) {
  const OwnWork scope;
  const std::pair key(places, checker_.objects.keyOf(conflict));
  if (const auto known = guesses_.find(key); known != guesses_.end()) return known->second;
  Guesses &guesses = checker_.unchecked.guesses;
  if (guesses.isImplausible(conflict) || (!conflict.firstLasts && checker_.objects.isCoincidence(conflict)))
    return Ruling::Settled;
  report::Race race{checker_.objects.describe(conflict),
                    accessOf(conflict.first, conflict.firstWrites, conflict.size),
                    accessOf(conflict.second, conflict.secondWrites, conflict.size)};
  Labels &labels = checker_.labels;
  labels.checkouts().relocate(race);
  const Ruling ruling =
      triage_.judge(race, {get<const report::Rule *>(places),
                           labels.hasComment(conflict.first) || labels.hasComment(conflict.second)});
  if (race.isSuppressed())
    checker_.reporter->add(std::move(race), /*showsNow=*/false);
  else
    cannotVouch(guesses.explain(conflict, race.object));
  return guesses_[key] = ruling;
}

Label RaceLog::labelOf(Handle access) { return checker_.labels.labelOf(access); }

bool RaceLog::isWatched(Handle access) { return checker_.labels.isWatched(access); }

report::Access RaceLog::accessOf(Handle handle, bool writes, std::size_t size) const {
  const HotState &state = checker_.detector.state();
  report::Access access{writes ? report::AccessKind::Write : report::AccessKind::Read, size,
                        stackOf(state, handle)};
  if (handle == kNobody) return access;
  const Site &site = state.siteFor(handle);
  if (site.kind != SiteKind::Access && site.kind != SiteKind::Guess) access.kind = report::AccessKind::Free;
  if (site.size != 0) access.size = site.size;
  return access;
}

Ruling RaceLog::addRace(const Conflict &conflict, const Places &places) {
  report::Race race{checker_.objects.describe(conflict),
                    accessOf(conflict.first, conflict.firstWrites, conflict.size),
                    accessOf(conflict.second, conflict.secondWrites, conflict.size)};
  // Blocks of another allocator are reused unseen, so their conflicts mean nothing.
  if (race.object.storage == report::Storage::Unknown && !checker_.seesAllocations) return Ruling::Settled;

  if (checker_.lanes.separate(conflict)) checker_.lanes.showLoopIn(race);
  race.mayBePerWorker = checker_.perWorker.suggests(conflict, race.object);

  Labels &labels = checker_.labels;
  labels.checkouts().relocate(race);

  const auto *rule = get<const report::Rule *>(places);
  Known &known = byPlaces_[places][checker_.objects.keyOf(conflict)];
  const auto [entry, isNew] = byKey_.try_emplace({report::raceKey(race), rule});
  if (!isNew) return count(known = entry->second);

  const Ruling ruling =
      triage_.judge(race, {rule, labels.hasComment(conflict.first) || labels.hasComment(conflict.second)});
  const bool isSuppressed = race.isSuppressed();
  const bool hadFailed = checker_.reporter->mustFail();
  known = entry->second = {checker_.reporter->add(std::move(race), checker_.options.traps), ruling};
  if (isSuppressed) return ruling;
  if (!hadFailed && checker_.reporter->mustFail()) failOnFatalSignals();
  if (checker_.options.traps) __builtin_debugtrap();
  if (checker_.options.halts) haltAtRace();
  return ruling;
}

void RaceLog::exempt(const Conflict &conflict) {
  ++exemptions_;
  if (const Location *place = userLocationOf(checker_.detector.state(), conflict.second))
    exemptPlaces_.insert(place);
}

void RaceLog::cannotVouch(std::string_view reason) { checker_.reporter->cannotVouch(reason); }

void RaceLog::summarise() {
  std::set<report::Location> places;
  for (const Location *place : exemptPlaces_)
    places.emplace(positionOf(place->file.get(), 0, 0).file, place->line, place->column);
  if (places.empty()) return;
  checker_.reporter->note("locks or atomics order parallel accesses at " + std::to_string(places.size()) +
                          (places.size() == 1 ? " location" : " locations") +
                          ", so the result may depend on the schedule; --strict reports them");
}

} // namespace spawnsan
