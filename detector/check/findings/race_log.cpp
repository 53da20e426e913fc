#include "detector/check/findings/race_log.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/check/process.h"
#include "detector/check/trials/replay.h"
#include "detector/report/forks.h"
#include "runtime/abi/rounding.h"
#include "runtime/openmp/team_sizes.h"
#include "runtime/platform/process_facts.h"
#include "runtime/strands/fiber.h"

namespace spawnsan {
namespace {

/// In a trial.
constexpr std::size_t kNotReported = SIZE_MAX;

auto keyOf(const Finding &finding) { return std::pair(report::raceKey(finding.race), finding.excuse.rule); }

std::string listLines(const std::unordered_set<const Location *> &places, bool listsAll) {
  constexpr std::size_t kMostListed = 10;
  std::set<std::pair<std::string, unsigned>> lines;
  for (const Location *place : places) lines.emplace(positionOf(place->file.get(), 0, 0).file, place->line);
  std::string list;
  for (std::size_t listed = 0; const auto &[file, line] : lines) {
    if (listed == kMostListed && !listsAll)
      return list + " and " + std::to_string(lines.size() - listed) + " more that --verbose lists";
    list += (listed++ == 0 ? "" : ", ") + file + ':' + std::to_string(line);
  }
  return list;
}

} // namespace

RaceLog::RaceLog(Checker &checker) : checker_(checker), triage_(checker.options) {}

RaceLog::Places RaceLog::placesOf(const Conflict &conflict) const {
  Labels &labels = checker_.labels;
  const report::Rule *rule = labels.ruleFor(conflict.first);
  if (!rule) rule = labels.ruleFor(conflict.second);
  return {labels.placeOf(conflict.first), labels.placeOf(conflict.second), rule};
}

Ruling RaceLog::count(Known known) {
  if (known.index != kNotReported) checker_.reporter->addCount(known.index);
  return known.ruling;
}

Ruling RaceLog::race(const Conflict &conflict) {
  // No strand or worker makes a lasting access, so nothing that is known of them excuses its conflicts.
  const bool joinsStrands = !conflict.firstLasts;
  if (joinsStrands && (checker_.views.excuses(conflict) || checker_.perWorker.excuses(conflict)))
    return Ruling::Settled;
  if (joinsStrands && checker_.lanes.separate(conflict)) {
    if (checker_.lanes.keepOrderOf(conflict)) return Ruling::Settled;
  } else if (joinsStrands) {
    if (const auto doubted = checker_.doubts.consider(conflict, /*isLocked=*/false)) {
      ruleAlikeOn(doubted->alike);
      return doubted->ruling;
    }
    if (Replay *replay = checker_.trials.replay()) replay->noteRace(conflict);
  }
  return logRace(conflict);
}

Ruling RaceLog::logRace(const Conflict &conflict) {
  const Places places = placesOf(conflict);
  if (checker_.unchecked.guesses.involvesOne(conflict)) return judgeGuess(conflict, places);
  if (const auto objects = byPlaces_.find(places); objects != byPlaces_.end())
    if (const auto known = objects->second.find(checker_.objects.keyOf(conflict));
        known != objects->second.end())
      return count(known->second);
  if (!conflict.firstLasts && checker_.objects.isCoincidence(conflict)) return Ruling::Settled;
  if (byKey_.size() == kMaxRaces) {
    cannotVouch("only the first " + std::to_string(kMaxRaces) + " races of a process are kept");
    return Ruling::Settled;
  }
  const OwnWork scope;
  Finding finding = describe(conflict);
  // Blocks of another allocator are reused unseen, so their conflicts mean nothing.
  if (finding.race.object.storage == report::Storage::Unknown && !checker_.seesAllocations)
    return Ruling::Settled;
  Known &known = byPlaces_[places][checker_.objects.keyOf(conflict)];
  if (const auto same = byKey_.find(keyOf(finding)); same != byKey_.end()) return count(known = same->second);
  const Ruling ruling = triage_.judge(finding.race, finding.excuse);
  known = add(std::move(finding), ruling);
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
  Finding finding = describe(conflict);
  const Ruling ruling = triage_.judge(finding.race, finding.excuse);
  if (finding.race.isSuppressed())
    checker_.reporter->add(std::move(finding.race), /*showsNow=*/false);
  else
    cannotVouch(guesses.explain(conflict, finding.race.object));
  return guesses_[key] = ruling;
}

Label RaceLog::labelOf(Handle access) { return checker_.labels.labelOf(access); }

bool RaceLog::isWatched(Handle access) { return watchesEverything_ || checker_.labels.isWatched(access); }

void RaceLog::watchEverything() {
  watchesEverything_ = true;
  checker_.detector.watch();
}

report::Access RaceLog::accessOf(Handle handle, bool writes, std::size_t size) const {
  const HotState &state = checker_.detector.state();
  // The chain forks where its records stop being parallel, which the graph finds out only when asked.
  if (StrandGraph &graph = checker_.detector.graph(); graph.isActive())
    for (Handle at = handle; at != kNobody; at = state.recordFor(at).caller)
      if (state.isParallel(at)) graph.relate(at);
  report::Access access{writes ? report::AccessKind::Write : report::AccessKind::Read, size,
                        stackOf(state, handle)};
  if (handle == kNobody) return access;
  const Site &site = state.siteFor(handle);
  if (site.kind != SiteKind::Access && site.kind != SiteKind::Guess) access.kind = report::AccessKind::Free;
  if (site.size != 0) access.size = site.size;
  return access;
}

void RaceLog::noteThreadStart() {
  if (checker_.caller() != kNobody)
    threadStarts_.insert(&checker_.detector.state().siteFor(checker_.caller()));
}

/// Returns false if the access is not in a thread that the program started.
bool RaceLog::showThreadStart(report::Access &access, Handle handle) const {
  const HotState &state = checker_.detector.state();
  for (Handle at = handle; at != kNobody; at = state.recordFor(at).caller) {
    if (at == handle || !threadStarts_.contains(&state.siteFor(at))) continue;
    access.stack = stackOf(state, handle, at);
    return true;
  }
  return false;
}

Finding RaceLog::describe(const Conflict &conflict) {
  const OwnWork scope;
  report::Race race{checker_.objects.describe(conflict),
                    accessOf(conflict.first, conflict.firstWrites, conflict.size),
                    accessOf(conflict.second, conflict.secondWrites, conflict.size)};
  if (checker_.lanes.separate(conflict))
    checker_.lanes.showLoopIn(race);
  else if (!conflict.firstLasts)
    race.iterations = checker_.strands.iterations().find(conflict.first);
  // Once threads have taken turns, a whole chain may be parallel to the second access.
  if (!report::forkOf(race) && !showThreadStart(race.first, conflict.first))
    showThreadStart(race.second, conflict.second);
  Labels &labels = checker_.labels;
  const platform::OwnReads ofSources;
  labels.checkouts().relocate(race);
  return {std::move(race),
          {get<const report::Rule *>(placesOf(conflict)),
           labels.hasComment(conflict.first) || labels.hasComment(conflict.second)}};
}

RaceLog::Known RaceLog::add(Finding finding, Ruling ruling) {
  Known &known = byKey_[keyOf(finding)] = {kNotReported, ruling};
  if (checker_.trials.replay()) {
    // The checked run judges it anew.
    finding.race.suppression = {};
    send({.kind = Heading::Kind::Race, .race = digestOf(finding)}, encode(finding));
    return known;
  }
  // A report explains the first chain's fork.
  if (report::Race &race = finding.race;
      !report::forkOf(race) && std::ranges::any_of(race.second.stack, &report::Frame::forks))
    std::swap(race.first, race.second);
  const bool isSuppressed = finding.race.isSuppressed();
  const bool hadFailed = checker_.reporter->mustFail();
  const platform::OwnReads ofSources;
  known.index = checker_.reporter->add(std::move(finding.race), checker_.options.traps);
  if (isSuppressed) return known;
  if (!hadFailed && checker_.reporter->mustFail()) failOnFatalSignals();
  if (checker_.options.traps) __builtin_debugtrap();
  if (checker_.options.halts) haltAtRace();
  return known;
}

bool RaceLog::isKnown(const Finding &finding) const { return byKey_.contains(keyOf(finding)); }

void RaceLog::adopt(Finding finding) {
  if (isKnown(finding) || byKey_.size() == kMaxRaces) return;
  const Ruling ruling = triage_.judge(finding.race, finding.excuse);
  add(std::move(finding), ruling);
}

bool RaceLog::adoptIfSuppressed(Finding finding) {
  const Ruling ruling = triage_.judge(finding.race, finding.excuse);
  if (!finding.race.isSuppressed()) return false;
  add(std::move(finding), ruling);
  return true;
}

Ruling RaceLog::exempt(const Conflict &conflict) {
  if (checker_.views.excuses(conflict) || checker_.perWorker.excuses(conflict)) return Ruling::Settled;
  if (checker_.options.strict) return logRace(conflict);
  if (const strands::Fiber *fiber = strands::runningFiber; fiber && fiber->worker->mayHaveOwnLock)
    checker_.doubts.consider(conflict, /*isLocked=*/true);
  noteExemptPlace(conflict.second);
  return Ruling::Settled;
}

void RaceLog::noteExemptPlace(Handle access) {
  const Detector &detector = checker_.detector;
  const SiteKey key = detector.siteKeyOf(access);
  if (isQuiet(key)) return;
  const Handle caller = detector.state().recordFor(access).caller;
  const SiteKey withCaller = detector.siteKeyWithCallerOf(access);
  if (isQuiet(withCaller)) return;
  const Location *place = checker_.labels.placeOf(access);
  if (!place) return;
  exemptPlaces_.insert(place);
  const auto isAt = [&](Handle handle) {
    const Location *at = handle != kNobody ? detector.state().siteFor(handle).location.get() : nullptr;
    while (at && at != place) at = at->inlinedAt.get();
    return at && !isLibrary(*at);
  };
  if (isAt(access))
    makeQuiet(key);
  else if (isAt(caller))
    makeQuiet(withCaller);
}

void RaceLog::cannotVouch(std::string_view reason) {
  if (checker_.trials.replay())
    send({Heading::Kind::Gap}, reason);
  else
    checker_.reporter->cannotVouch(reason);
}

void RaceLog::summarise() {
  if (const auto [least, most] = openmp::teamSizes; most != 0)
    checker_.reporter->note("OpenMP teams had " + (least != most ? std::to_string(least) + " to " : "") +
                            std::to_string(most) + " threads");
  const bool listsAll = checker_.options.verbose;
  if (const std::string lines = listLines(exemptPlaces_, listsAll); !lines.empty())
    checker_.reporter->note("locks or atomics order parallel accesses at " + lines +
                            ", so the result may depend on the schedule; --strict reports them");
  if (const std::string lines = listLines(roundingPlaces_, listsAll); !lines.empty())
    checker_.reporter->note("floating-point numbers are reduced at " + lines +
                            ", so the result may depend on the number of threads and their order; "
                            "'spawnsan explore' tries others");
}

void RaceLog::noteRounding() {
  if (const Location *place = checker_.labels.placeOf(checker_.caller())) roundingPlaces_.insert(place);
}

} // namespace spawnsan

void __spawnsan_rounding() noexcept {
  if (spawnsan::Checker *checker = spawnsan::activeChecker) checker->log->noteRounding();
}
