#include "detector/check/trials/doubts.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/check/trials/replay.h"
#include "detector/process/loaded_files.h"
#include "runtime/strands/fiber.h"

namespace spawnsan {
namespace {

constexpr std::size_t kRecent = 1 << 10;

template <class T> T &slotFor(std::vector<T> &cache, std::uint64_t key) {
  return cache[strands::mix(key, 0) >> 32 & (kRecent - 1)];
}

constexpr auto calledBy(const auto &inner, const auto &outer) {
  return inner[0] == 0 ? outer : inner[1] == 0 ? std::array{inner[0], outer[0]} : inner;
}

} // namespace

/// With the frames that it was inlined into.
Doubts::Places Doubts::placesAt(const Location &location) {
  RecentLocation &recent = slotFor(recentLocations_, addressOf(&location));
  if (std::exchange(recent.location, &location) == &location) return recent.places;
  recent.places = {};
  for (const Location *place = &location; place; place = place->inlinedAt.get())
    if (!isLibrary(*place))
      recent.places =
          calledBy(recent.places, Places{strands::mix(addressOf(place->file.get()),
                                                      std::uint64_t{place->line} << 32 | place->column)});
  return recent.places;
}

Doubts::Places Doubts::placesOf(Handle access) {
  const HotState &state = checker_.detector.state();
  // One more than is needed, so that the caller's answer is kept too.
  constexpr unsigned kMostFrames = 3;
  Handle at = access;
  for (unsigned frames = 0; at != kNobody && slotFor(recentSites_, at).handle != at && frames != kMostFrames;
       at = state.recordFor(at).caller)
    if (unknown_.emplace_back(at, placesAt(*state.siteFor(at).location.get())).second[0] != 0) ++frames;
  const bool isKnown = at != kNobody && slotFor(recentSites_, at).handle == at;
  Places places = isKnown ? slotFor(recentSites_, at).places : Places();
  for (; !unknown_.empty(); unknown_.pop_back()) {
    const auto &[handle, own] = unknown_.back();
    places = calledBy(own, places);
    if (isKnown || at == kNobody || places[1] != 0) slotFor(recentSites_, handle) = {handle, places};
  }
  return places;
}

/// Such as errno, whose address a library gives out.
std::span<const char> Doubts::threadLocalsAround(std::uintptr_t address) {
  const unsigned worker = checker_.detector.handOvers().worker();
  if (worker >= threadLocals_.size()) threadLocals_.resize(worker + 1);
  if (threadLocals_[worker].empty()) threadLocals_[worker] = threadLocalSegments();
  for (const std::span<const char> segment : threadLocals_[worker])
    if (contains(segment, address)) return segment;
  return {};
}

void Doubts::forgetHandles() {
  collections_ = checker_.detector.collections();
  recentSites_.assign(kRecent, {});
  recentPairs_.assign(kRecent, {});
  recentLocations_.resize(kRecent);
}

std::optional<Doubts::Doubted> Doubts::consider(const Conflict &conflict, bool isLocked) {
  if (isLocked && !checker_.detector.holdsLocks()) return std::nullopt;
  if (recentPairs_.empty() || collections_ != checker_.detector.collections()) forgetHandles();
  RecentPair &pair = recentPairs_[((conflict.first * 31) + conflict.second) % kRecent];
  if (isLocked || pair.first != conflict.first || pair.second != conflict.second ||
      conflict.address < pair.begin || conflict.address >= pair.end) {
    const Recent *recent = classify(conflict, isLocked);
    if (!recent || !recent->doubt) return std::nullopt;
    // The same two sites may meet with no common lock next.
    pair = {conflict.first, conflict.second, recent->begin, isLocked ? recent->begin : recent->end,
            recent->doubt};
  }
  Doubt &doubt = *pair.doubt;
  if (std::exchange(doubt.lastPhase, checker_.strands.phase()) != checker_.strands.phase() &&
      !checker_.trials.replay())
    checker_.trials.retries().noteArising(doubt);
  if (doubt.state == Doubt::State::Untried)
    checker_.trials.raise(doubt, conflict);
  else
    checker_.trials.noteRepeat();
  if (isLocked || doubt.state == Doubt::State::Raced) return std::nullopt;
  Replay *replay = checker_.trials.replay();
  const Bytes object{pair.begin, pair.end};
  // A trial looks for no more doubts, so it needs no history for them.
  if (!doubt.key.grounds.dependsOnWorker)
    return Doubted{replay && replay->isTrial() ? Ruling::Settled : Ruling::SetAside, object};
  if (replay && replay->keepsEveryAccess()) return Doubted{Ruling::SetAside, object};
  Attempt *inWait = replay ? replay->attemptInWait() : nullptr;
  if (inWait && inWait->exposes(conflict)) return std::nullopt;
  return Doubted{Ruling::Superseded, inWait ? Bytes() : object};
}

const Doubts::Recent *Doubts::classify(const Conflict &conflict, bool isLocked) {
  const strands::Worker *worker = checker_.strands.workerOfBoth(conflict.first);
  Grounds grounds{worker != nullptr, worker && (isLocked || worker->isDistinct()),
                  !isLocked && checker_.detector.handOvers().leadFrom(conflict.first)};
  const bool mayBeReplicated = worker && worker->hasDealt;
  // What a member's earlier piece has drawn or built may be noted in a variable that no check sees.
  grounds.dependsOnWorker |=
      mayBeReplicated && (worker->hasSynchronised || checker_.detector.handOvers().anyMade());
  if (worker && !grounds.dependsOnWorker && !mayBeReplicated)
    grounds.dependsOnWorker = !threadLocalsAround(conflict.address).empty();
  if (!grounds.any() && !mayBeReplicated) {
    if (Replay *replay = checker_.trials.replay(); replay && !replay->isTrial())
      replay->noteGroundless(placesOf(conflict.first)[0], placesOf(conflict.second)[0]);
    return nullptr;
  }

  const auto [first, firstCaller] = placesOf(conflict.first);
  const auto [second, secondCaller] = placesOf(conflict.second);
  const std::uint64_t callers = strands::mix(firstCaller, secondCaller);
  if (recent_.empty()) recent_.resize(kRecent);
  Recent &recent = slotFor(recent_, strands::mix(first ^ callers, second + (grounds.isHandedOver ? 1 : 0)));
  if (recent.first != first || recent.second != second || recent.callers != callers ||
      recent.grounds != grounds || recent.phase != checker_.strands.phase() ||
      conflict.address < recent.begin || conflict.address >= recent.end) {
    std::span<const char> object = threadLocalsAround(conflict.address);
    if (object.empty()) object = checker_.objects.extentAt(conflict.address);
    if (object.empty()) object = {reinterpret_cast<const char *>(conflict.address), conflict.size};
    recent = {first,
              second,
              callers,
              grounds,
              checker_.strands.phase(),
              addressOf(object.data()),
              addressOf(object.data()) + object.size()};
    grounds.dependsOnWorker |= mayBeReplicated && checker_.strands.mayBeReplicated(conflict.address);
    if (!grounds.any()) return nullptr;
    DoubtKey key{first, second, checker_.objects.keyOf(conflict), grounds, callers};
    for (const void *&caller : std::span(key.object.origin).subspan(1)) {
      key.allocators = strands::mix(key.allocators, addressOf(caller));
      if (!grounds.dependsOnWorker) caller = nullptr;
    }
    recent.doubt = findOrStandIn(key);
    if (!recent.doubt) {
      if (checker_.objects.isCoincidence(conflict)) {
        recent = {};
        return nullptr;
      }
      const Replay *replay = checker_.trials.replay();
      recent.doubt =
          add(key, !replay || replay->mayReveal(key) ? checker_.log->describe(conflict) : Finding());
      recent.doubt->state = Doubt::State::Untried;
    }
  }
  return &recent;
}

Doubt *Doubts::find(const DoubtKey &key) {
  const auto found = byKey_.find(key);
  return found != byKey_.end() ? found->second : nullptr;
}

/// A helper may be used rightly by one caller and wrongly by the next, so each gets its own trials. But the
/// pairs of callers in a recursion run into thousands.
Doubt *Doubts::findOrStandIn(const DoubtKey &key) {
  constexpr std::size_t kMostVariants = 64;
  Doubt *own = find(key);
  return own || variants_ < kMostVariants ? own : findVariantOf(key);
}

Doubt *Doubts::findVariantOf(const DoubtKey &key) {
  const auto other = byKey_.lower_bound(key.withNoCallers());
  return other != byKey_.end() && other->first.withNoCallers() == key.withNoCallers() ? other->second
                                                                                      : nullptr;
}

Doubt *Doubts::add(const DoubtKey &key, Finding finding) {
  if (find(key)) return nullptr;
  if (findVariantOf(key)) ++variants_;
  report::RaceKey race = finding.isDescribed() ? report::raceKey(finding.race) : report::RaceKey();
  return byKey_[key] = &all_.emplace_back(key, std::move(finding), std::move(race));
}

void Doubts::reopenUnsettled() {
  for (Doubt &doubt : all_)
    if (doubt.state != Doubt::State::Excused) doubt.state = Doubt::State::Untried;
}

void Doubts::clear() {
  all_.clear();
  byKey_.clear();
  variants_ = 0;
  recent_.clear();
  recentPairs_.clear();
}

} // namespace spawnsan
