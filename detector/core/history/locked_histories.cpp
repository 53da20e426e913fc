#include "detector/core/history/locked_histories.h"
#include "runtime/abi/hashing.h"

#include <algorithm>
#include <cassert>
#include <stdexcept>
#include <utility>

namespace spawnsan {
namespace {

/// Of the entries that could be set aside, this many may stay in a list.
constexpr std::ptrdiff_t kLongest = 4;

} // namespace

Cell LockedHistories::access(Cell history, std::uintptr_t address, std::size_t size, Entry access,
                             bool isWatched) {
  const Entry *link = history.writer == kListed ? &entries_[history.reader] : nullptr;
  load(history, link && link->kind == Entry::Link && (!canPass(*link, access) || !reachability_.isActive()));
  bool needsLabels = isWatched;
  bool hasJoinedLabels = false;
  for (Entry &entry : work_) {
    if (entry.kind == Entry::Identity) continue;
    if (entry.label != kNoLabel) (canStillRace(entry.handle) ? needsLabels : hasJoinedLabels) = true;
    entry.relation = relate(entry.handle);
    if (entry.relation == Relation::Serial || (entry.kind == Entry::Read && access.kind == Entry::Read))
      continue;
    const Conflict conflict{
        address, size, entry.handle, access.handle, entry.kind == Entry::Write, access.kind == Entry::Write};
    Ruling ruling = Ruling::Settled;
    if (!locksets_.protect(entry.locks, access.locks))
      ruling = findings_.judge(conflict);
    else if (!locksets_.shareImplicitLock(entry.locks, access.locks))
      ruling = findings_.exempt(conflict);
    needsLabels |= ruling == Ruling::SetAside;
    if (ruling == Ruling::Superseded) entry.relation = Relation::Serial;
  }
  if (needsLabels) return addLabelled(history, access);
  // Once no labelled access can race, the bytes are as any others again.
  if (hasJoinedLabels) dropJoined();
  return isNews(access) ? add(access) : history;
}

Cell LockedHistories::addSetAside(Cell history, Entry access) {
  load(history, /*followsLinks=*/true);
  for (Entry &entry : work_) entry.relation = relate(entry.handle);
  return addLabelled(history, access);
}

Cell LockedHistories::addLabelled(Cell history, Entry access) {
  if (!canStillRace(access.handle)) return history;
  dropJoined();
  bool hasChanged = false;
  for (Entry &entry : work_) {
    if (entry.kind == Entry::Identity || entry.label != kNoLabel) continue;
    entry.label = labelOf(entry.handle);
    hasChanged = true;
  }
  access.label = labelOf(access.handle);
  if (isNews(access)) return add(access);
  if (handOvers_.anyBegun()) hasChanged |= addAsNewest(access);
  return hasChanged ? store() : history;
}

/// A chain that leads on from this access also does so from the entries that it replaces.
bool LockedHistories::addAsNewest(Entry access) {
  const auto isAlike = [&](const Entry &entry) {
    return entry.kind != Entry::Identity && recordOf(entry.handle) == recordOf(access.handle) &&
           isWeaker(entry, access);
  };
  if (std::ranges::any_of(work_, isAlike)) return false;
  std::erase_if(work_, [&](const Entry &entry) {
    return entry.isNewest && isWeaker(access, entry) &&
           (handOvers_.workerOf(entry.handle) == handOvers_.worker() || handOvers_.leadFrom(entry.handle));
  });
  access.isNewest = true;
  work_.push_back(access);
  return true;
}

/// What the root task has joined, or does itself, is in series with all that follows.
bool LockedHistories::canStillRace(Handle handle) const {
  return state_.isParallel(handle) || recordOf(handle) >= bags_.firstUnsettled(reachability_);
}

void LockedHistories::dropJoined() {
  std::erase_if(work_, [&](const Entry &entry) {
    return entry.kind != Entry::Identity && !canStillRace(entry.handle);
  });
}

Label LockedHistories::labelOf(Handle handle) {
  const Label label = findings_.labelOf(handle);
  assert(label != kNoLabel);
  if (label >> kLabelBits != 0) throw std::length_error("too many lines of the program may have known races");
  return label;
}

bool LockedHistories::isNews(const Entry &access) {
  // What is parallel to this access later is also parallel to an entry that is parallel now, or of its
  // record.
  const auto standsForIt = [&](const Entry &entry) {
    return entry.kind != Entry::Identity && !entry.isNewest &&
           (entry.relation == Relation::Parallel || recordOf(entry.handle) == recordOf(access.handle)) &&
           isWeaker(entry, access);
  };
  return std::ranges::none_of(work_, standsForIt) && !isOutnumbered(access, work_, Relation::Parallel) &&
         !isOnTwoTracks(access);
}

bool LockedHistories::isOnTwoTracks(const Entry &access) const {
  Track first = 0;
  for (const Entry &entry : work_) {
    if (entry.kind == Entry::Identity || entry.isNewest || entry.relation != Relation::ParallelForNow)
      continue;
    const Track track = reachability_.separateTrackOf(entry.handle);
    if (track == 0 || track == first || !isWeaker(entry, access)) continue;
    if (std::exchange(first, track) != 0) return true;
  }
  return false;
}

Cell LockedHistories::add(Entry access) {
  // What is parallel to a serial entry later is also parallel to this access.
  const auto isSerial = [](const Entry &entry) {
    return entry.kind != Entry::Identity && entry.relation == Relation::Serial;
  };
  const RecordId firstUnsettled = bags_.firstUnsettled(reachability_);
  std::erase_if(work_, [&](const Entry &entry) {
    return isSerial(entry) && (isWeaker(access, entry) ||
                               (recordOf(entry.handle) < firstUnsettled && !state_.isParallel(entry.handle)));
  });
  if (reachability_.isActive())
    keepOldestOfEachBag();
  else
    dropFinishedHolders();
  work_.push_back(access);
  for (std::size_t index = 0; index + Locksets::kMaxHeld < work_.size(); ++index) {
    if (!isSerial(work_[index]) ||
        !isOutnumbered(work_[index], std::span(work_).subspan(index + 1), Relation::Serial))
      continue;
    work_.erase(work_.begin() + static_cast<std::ptrdiff_t>(index));
    break;
  }
  if (reachability_.isActive())
    access.kind == Entry::Read || access.locks == kNoLocks ? setReadsAside() : setWritesAside();
  return store();
}

/// Thousands of tasks with dependences may read one variable, and each must be kept. Only a write needs them,
/// so they go into lists of their own, which a read neither examines nor copies.
void LockedHistories::setReadsAside() {
  const auto isObstacle = [](const Entry &entry) {
    return entry.kind == Entry::Identity || (entry.kind == Entry::Write && entry.locks != kNoLocks);
  };
  // Only the latest label's reads go: the others' would be news again, and pile up.
  const Label label = work_.back().label;
  const auto hasLabel = [&](const Entry &entry) { return entry.label == label; };
  if (std::ranges::count_if(work_, hasLabel) <= kLongest || std::ranges::any_of(work_, isObstacle) ||
      (link_ && !canPass(*link_, {kNobody, kNoLocks, Entry::Read})))
    return;
  // The place of a write with no lock among the reads does not matter.
  auto firstRead = work_.begin();
  for (auto entry = work_.begin(); entry != work_.end() - 1; ++entry)
    if (entry->kind == Entry::Write || !hasLabel(*entry)) std::rotate(firstRead++, entry, entry + 1);
  setAside({firstRead, work_.end() - 1});
}

/// The same for tasks that update one counter under one lock, which only an access without that lock needs.
/// The latest stays, so the next is still found to be exempt.
void LockedHistories::setWritesAside() {
  const Entry latest = work_.back();
  const auto isOther = [&](const Entry &entry) {
    return entry.kind != Entry::Write || entry.locks != latest.locks;
  };
  const auto isObstacle = [&](const Entry &entry) {
    return entry.label != kNoLabel || (isOther(entry) && entry.locks != kNoLocks);
  };
  if (std::ssize(work_) <= kLongest || isOther(latest) || !locksets_.excludesItself(latest.locks) ||
      std::ranges::any_of(work_, isObstacle))
    return;
  setAside({std::find_if(work_.rbegin(), work_.rend(), isOther).base(), work_.end() - 1});
}

void LockedHistories::setAside(std::span<Entry> alike) {
  if (alike.empty()) return;
  // They are pruned again when their number has about doubled.
  const std::size_t linksLeft =
      link_ ? link_->linksLeft - 1 : std::min<std::size_t>(1 + (alike.size() / kLongest), UINT8_MAX);
  link_ = {.handle = kNobody,
           .locks = append(alike),
           .kind = Entry::Link,
           .linksLeft = static_cast<std::uint8_t>(linksLeft)};
  const auto first = work_.begin() + (alike.data() - work_.data());
  work_.erase(first, first + std::ssize(alike));
}

/// An access under a lock that was held at a spawn is news while that hold lasts. Once it has ended, an older
/// parallel entry may stand for it, which keeps a loop of such holders from growing the list.
void LockedHistories::dropFinishedHolders() {
  const auto isParallel = [&](const Entry &entry) {
    return entry.kind != Entry::Identity && !entry.isNewest && state_.isParallel(entry.handle);
  };
  for (auto entry = work_.begin(); entry != work_.end();) {
    const auto standsForIt = [&](const Entry &older) { return isParallel(older) && isWeaker(older, *entry); };
    const bool isRedundant = isParallel(*entry) &&
                             std::ranges::any_of(locksets_.holds(entry->locks), &Hold::acquisition) &&
                             std::any_of(work_.begin(), entry, standsForIt);
    entry = isRedundant ? work_.erase(entry) : entry + 1;
  }
}

Relation LockedHistories::relate(Handle earlier) const {
  if (!state_.isParallel(earlier)) return Relation::Serial;
  return reachability_.isActive() ? reachability_.relate(earlier) : Relation::Parallel;
}

/// Accesses that were kept because their tasks might have gone different ways, and then did not.
void LockedHistories::keepOldestOfEachBag() {
  if (work_.size() <= 2) return;
  byBag_.clear();
  for (Entry &entry : work_)
    if (entry.relation != Relation::Serial && !entry.isNewest)
      if (const void *bag = reachability_.bagOf(entry.handle)) byBag_.emplace_back(bag, &entry);
  std::ranges::sort(byBag_, {}, [](const auto &pair) { return std::pair(pair.first, pair.second->handle); });
  for (const void *last = nullptr; const auto &[bag, entry] : byBag_) {
    if (std::exchange(last, bag) != bag) keptOfBag_.clear();
    if (std::ranges::any_of(keptOfBag_, [&](const Entry &older) { return isWeaker(older, *entry); }) ||
        isOutnumbered(*entry, keptOfBag_, entry->relation))
      entry->handle = kNobody;
    else
      keptOfBag_.push_back(*entry);
  }
  std::erase_if(work_,
                [](const Entry &entry) { return entry.kind != Entry::Identity && entry.handle == kNobody; });
}

/// Whether whatever conflicts with `stronger` unprotected does so with `weaker` too.
bool LockedHistories::isWeaker(const Entry &weaker, const Entry &stronger) const {
  return weaker.kind >= stronger.kind && weaker.label == stronger.label &&
         std::ranges::all_of(locksets_.holds(weaker.locks),
                             [&](Hold hold) { return locksets_.implies(hold, stronger.locks); });
}

/// Keeps a list short when one place is read under each of many locks. If more than kMaxHeld of `others` each
/// have locks of their own beyond the entry's, an access that races with the entry cannot hold one from each.
bool LockedHistories::isOutnumbered(const Entry &entry, std::span<const Entry> others, Relation relation) {
  if (others.size() <= Locksets::kMaxHeld) return false;
  taken_.clear();
  std::size_t disjoint = 0;
  for (const Entry &other : others) {
    if (other.kind == Entry::Identity || other.kind < entry.kind || other.relation != relation ||
        other.label != entry.label)
      continue;
    const std::size_t takenBefore = taken_.size();
    bool overlaps = false;
    for (const Hold hold : locksets_.holds(other.locks)) {
      if (locksets_.implies(hold, entry.locks)) continue;
      overlaps |= std::ranges::find(taken_, hold.lock) != taken_.end();
      taken_.push_back(hold.lock);
    }
    if (overlaps)
      taken_.resize(takenBefore);
    else
      ++disjoint;
  }
  if (disjoint > Locksets::kMaxHeld) locksets_.relyOnMaxHeld();
  return disjoint > Locksets::kMaxHeld;
}

/// The commonest case of that, for any read, at little cost: a table's address is read under each stripe's
/// lock.
bool LockedHistories::hasManyLockedReads(std::span<const Entry> list) {
  if (list.size() <= Locksets::kMaxHeld) return false;
  locksets_.beginCount();
  std::size_t count = 0;
  for (const Entry &entry : list)
    if (entry.kind == Entry::Read && !entry.isNewest && state_.isParallel(entry.handle) &&
        !state_.mayBeJoinedFirst(entry.handle) && locksets_.countsAsNewLock(entry.locks))
      ++count;
  if (count > Locksets::kMaxHeld) locksets_.relyOnMaxHeld();
  return count > Locksets::kMaxHeld;
}

std::optional<LockedHistories::Entry::Kind> LockedHistories::strongestBefore(Cell history, RecordId record) {
  load(history, /*followsLinks=*/true);
  std::optional<Entry::Kind> strongest;
  for (const Entry &entry : work_)
    if (entry.kind != Entry::Identity && recordOf(entry.handle) < record && strongest != Entry::Write)
      strongest = entry.kind;
  return strongest;
}

LockId LockedHistories::lockAt(Cell &history) {
  for (const Entry *entry = history.writer == kListed ? &entries_[history.reader] : nullptr; entry;
       entry = entry->isLast ? nullptr : entry + 1)
    if (entry->kind == Entry::Identity && entry->locks != kPin) return entry->locks;
  load(history, /*followsLinks=*/false);
  const LockId lock = locksets_.newLock();
  work_.push_back({kNobody, lock, Entry::Identity});
  history = store();
  return lock;
}

Cell LockedHistories::pinned(Cell history) {
  load(history, /*followsLinks=*/true);
  work_.push_back({kNobody, kPin, Entry::Identity});
  return store();
}

Cell LockedHistories::unpinned(Cell history) {
  load(history, /*followsLinks=*/true);
  const auto pin = std::ranges::find_if(
      work_, [](const Entry &entry) { return entry.kind == Entry::Identity && entry.locks == kPin; });
  // A new object has taken these bytes.
  if (pin == work_.end()) return history;
  work_.erase(pin);
  return store();
}

void LockedHistories::load(Cell history, bool followsLinks) {
  work_.clear();
  link_.reset();
  if (history.writer != kListed) {
    const LocksetId locks = isAtomic(history) ? kOnlyAtomic : kNoLocks;
    const auto [writer, reader] = isAtomic(history) ? withoutAtomic(history) : history;
    if (writer != kNobody) work_.push_back({writer, locks, Entry::Write});
    if (!ReaderPairs::isPair(reader)) {
      if (reader != kNobody) work_.push_back({reader, locks, Entry::Read});
    } else if (state_.isParallel(reader)) {
      for (const Handle each : pairs_[reader]) work_.push_back({each, kNoLocks, Entry::Read});
    }
    return;
  }
  const Entry *list = &entries_[history.reader];
  if (list->kind == Entry::Link && list->linksLeft != 0 && !followsLinks) link_ = *list++;
  if (list->kind != Entry::Link) return loadEntriesOf(list);
  std::vector<const Entry *> newer;
  for (; list->kind == Entry::Link; list = &entries_[list->locks]) newer.push_back(list + 1);
  loadEntriesOf(list);
  for (; !newer.empty(); newer.pop_back()) loadEntriesOf(newer.back());
}

void LockedHistories::loadEntriesOf(const Entry *list) {
  for (const Entry *entry = list;; ++entry) {
    if (entry->handle != kNobody || entry->kind == Entry::Identity) work_.emplace_back(*entry).isLast = false;
    if (entry->isLast) return;
  }
}

Cell LockedHistories::store() {
  // A history that fits a cell again goes back to it, and its checks to the fast path.
  Cell plain = kFresh;
  const LocksetId locks = !work_.empty() && work_.front().locks == kOnlyAtomic ? kOnlyAtomic : kNoLocks;
  const bool fits = std::ranges::all_of(work_, [&](const Entry &entry) {
    Handle &slot = entry.kind == Entry::Write ? plain.writer : plain.reader;
    return entry.kind != Entry::Identity && entry.locks == locks && entry.label == kNoLabel &&
           std::exchange(slot, entry.handle) == kNobody;
  });
  if (!fits || link_) return {kListed, append(work_)};
  return locks == kOnlyAtomic ? asAtomic(state_, plain) : plain;
}

/// The new list starts with the link, if there is one.
std::uint32_t LockedHistories::append(std::span<const Entry> list) {
  if (entries_.size() + list.size() + 1 >= kUnused)
    throw std::length_error("the program accessed too much memory under locks");
  const auto start = static_cast<std::uint32_t>(entries_.size());
  if (link_) entries_.push_back(*link_);
  entries_.insert(entries_.end(), list.begin(), list.end());
  entries_.back().isLast = true;
  return start;
}

void LockedHistories::mark(Cell listed, const std::function<bool(Handle)> &keep) {
  for (std::uint32_t start = listed.reader; std::exchange(moved_[start], 0) == kUnused;
       start = entries_[start].locks) {
    for (Entry *entry = &entries_[start];; ++entry) {
      if (!keep(entry->handle)) entry->handle = kNobody;
      if (entry->isLast) break;
    }
    if (entries_[start].kind != Entry::Link) return;
  }
}

void LockedHistories::compact(const std::function<Handle(Handle)> &renumber) {
  constexpr unsigned kCacheBits = 14;
  std::vector<std::uint32_t> cache(moved_.empty() ? 0 : 1U << kCacheBits, kUnused);
  std::uint32_t kept = 0;
  for (std::size_t start = 0; start < moved_.size(); ++start) {
    if (moved_[start] == kUnused) continue;
    const std::uint32_t first = moved_[start] = kept;
    std::uint64_t hash = 0;
    for (std::size_t index = start;; ++index) {
      Entry &entry = entries_[kept++] = entries_[index];
      entry.handle = renumber(entry.handle);
      entry.relation = Relation::Serial;
      if (entry.kind == Entry::Link) entry.locks = moved_[entry.locks];
      hash = (hash + entry.handle + (std::uint64_t{entry.locks} << 32)) * kGoldenRatio;
      if (entry.isLast) break;
    }
    std::uint32_t &known = cache[hash >> (64 - kCacheBits)];
    if (known != kUnused && std::equal(&entries_[first], entries_.data() + kept, &entries_[known])) {
      moved_[start] = known;
      kept = first;
    } else {
      known = first;
    }
  }
  entries_.resize(kept);
}

} // namespace spawnsan
