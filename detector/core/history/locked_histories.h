// The histories that one writer and one reader cannot hold: those of bytes accessed under locks,
// atomically, by tasks that are not series-parallel, or in a conflict that was set aside. This is ALL-SETS
// (Cheng, Feng, Leiserson, Randall and Stark, "Detecting Data Races in Cilk Programs that Use Locks", SPAA
// 1998). A list never changes once made, so cells can be copied freely; the collector frees lists.
#pragma once

#include "detector/core/history/locksets.h"
#include "detector/core/history/side_handles.h"
#include "detector/core/order/hand_overs.h"
#include "detector/core/order/reachability.h"
#include "detector/core/order/sp_bags.h"

#include <functional>
#include <optional>

namespace spawnsan {

class LockedHistories {
public:
  struct Entry {
    enum Kind : std::uint8_t { Read, Write, Identity, Link };

    Handle handle;
    std::uint32_t locks; ///< A LocksetId; for an Identity, the LockId of the lock that starts at this byte.
    Kind kind : 2;
    bool isLast : 1 = false;
    bool isNewest : 1 = false; ///< An older entry stands for it, but may be handed over without it.
    Relation relation : 2 = Relation::Serial; ///< While its list is examined.
    Label label : kLabelBits = kNoLabel;      ///< An entry stands only for accesses with its own label.
    /// A Link comes first, and its `locks` is the start of a list of older entries: see setAside(). After
    /// this many more links, an access looks through them all.
    std::uint8_t linksLeft = 0;

    friend bool operator==(const Entry &, const Entry &) = default;
  };

  static_assert(sizeof(Entry) == 12);

  LockedHistories(HotState &state, const SpBags &bags, Reachability &reachability, const HandOvers &handOvers,
                  const ReaderPairs &pairs, Locksets &locksets, Findings &findings)
      : state_(state), bags_(bags), reachability_(reachability), handOvers_(handOvers), pairs_(pairs),
        locksets_(locksets), findings_(findings) {}

  /// A short cut through access() for a list that has an entry to stand for the access, and none that it can
  /// race with. Otherwise does nothing.
  [[gnu::always_inline]] inline std::optional<Cell> repeat(Cell listed, std::uintptr_t address,
                                                           std::size_t size, Entry access);
  /// The same, if every entry has the access's locks, which exclude each other. Returns whether one conflicts
  /// with it.
  [[nodiscard]] std::optional<bool> repeatAlone(Cell listed, Entry access) const {
    bool isKnown = false;
    bool conflicts = false;
    for (const Entry *entry = &entries_[listed.reader];; ++entry) {
      if (entry->locks != access.locks || entry->kind > Entry::Write || entry->label != kNoLabel)
        return std::nullopt;
      isKnown |= standsFor(*entry, access);
      conflicts |=
          (entry->kind == Entry::Write || access.kind == Entry::Write) && state_.isParallel(entry->handle);
      if (entry->isLast) return isKnown ? std::optional(conflicts) : std::nullopt;
    }
  }
  /// Until the next call, all new records that are in no SP-bag stand alike to every later strand.
  void beginStretch() { firstOfStretch_ = state_.header.nextRecord; }

  /// Checks an access to some bytes against their history, and returns their new one.
  Cell access(Cell history, std::uintptr_t address, std::size_t size, Entry access, bool isWatched);
  /// The same for an access whose conflicts have been found already, and set aside.
  Cell addSetAside(Cell history, Entry access);

  /// Among the accesses of any history that have an earlier record, a write or else a read.
  std::optional<Entry::Kind> strongestBefore(Cell history, RecordId record);

  /// The lock whose first byte has this history. Kept there so that a new object at the address is a new
  /// lock.
  LockId lockAt(Cell &history);

  /// A history stays a list for as long as it has been pinned more often than unpinned.
  Cell pinned(Cell history);
  Cell unpinned(Cell history);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// A collection marks the lists that cells refer to, compacts them, and then relocates those cells.
  void beginCollection() { moved_.assign(entries_.size(), kUnused); }
  /// `keep` says whether an access can still race.
  void mark(Cell listed, const std::function<bool(Handle)> &keep);
  /// Lists that have become equal become one, which keeps them in the cache.
  void compact(const std::function<Handle(Handle)> &renumber);
  [[nodiscard]] Cell relocated(Cell listed) const { return {kListed, moved_[listed.reader]}; }

private:
  static constexpr std::uint32_t kUnused = ~0U;
  /// No byte is this lock, so the entry changes no check.
  static constexpr LockId kPin = kAtomicLock;

  Cell addLabelled(Cell history, Entry access);
  [[nodiscard]] bool isNews(const Entry &access);
  [[nodiscard]] bool isOnTwoTracks(const Entry &access) const;
  Cell add(Entry access);
  bool addAsNewest(Entry access);
  void dropJoined();
  [[nodiscard]] bool canStillRace(Handle handle) const;
  Label labelOf(Handle handle);
  [[nodiscard]] bool canPass(const Entry &link, const Entry &access) const;
  [[nodiscard, gnu::always_inline]] inline bool standsFor(const Entry &entry, const Entry &access) const;
  void load(Cell history, bool followsLinks);
  void loadEntriesOf(const Entry *list);
  std::uint32_t append(std::span<const Entry> list);
  void setReadsAside();
  void setWritesAside();
  void setAside(std::span<Entry> alike);
  Cell store();
  void dropFinishedHolders();
  [[nodiscard]] bool isWeaker(const Entry &weaker, const Entry &stronger) const;
  bool isOutnumbered(const Entry &entry, std::span<const Entry> others, Relation relation);
  bool hasManyLockedReads(std::span<const Entry> list);
  [[nodiscard]] Relation relate(Handle earlier) const;
  void keepOldestOfEachBag();

  HotState &state_;
  const SpBags &bags_;
  Reachability &reachability_;
  const HandOvers &handOvers_;
  const ReaderPairs &pairs_;
  Locksets &locksets_;
  Findings &findings_;
  RecordId firstOfStretch_ = kFirstRecord;
  std::vector<Entry> entries_;
  std::vector<Entry> work_;   ///< The list being examined, oldest first.
  std::optional<Entry> link_; ///< Its link, unless that was followed.
  std::vector<LockId> taken_; ///< Kept between calls of isOutnumbered(), to spare an allocation.
  std::vector<std::uint32_t> moved_;
  std::vector<std::pair<const void *, Entry *>> byBag_;
  std::vector<Entry> keptOfBag_;
};

/// Whether the access has no need of the entries behind the link, which are all reads, or all writes with one
/// lockset.
inline bool LockedHistories::canPass(const Entry &link, const Entry &access) const {
  const Entry *older = &entries_[link.locks];
  if (older->kind == Entry::Link) ++older;
  return older->kind == Entry::Read ? access.kind == Entry::Read : older->locks == access.locks;
}

/// As far as can be told without a search of the graph.
inline bool LockedHistories::standsFor(const Entry &entry, const Entry &access) const {
  if (entry.kind < access.kind || entry.locks != access.locks) return false;
  if (state_.isParallel(entry.handle)) return !state_.mayBeJoinedFirst(entry.handle);
  return recordOf(entry.handle) == recordOf(access.handle) ||
         (entry.kind == Entry::Read && entry.locks == kNoLocks && state_.header.keepsEveryReader &&
          bags_.depth() == 0 && recordOf(entry.handle) >= firstOfStretch_);
}

std::optional<Cell> LockedHistories::repeat(Cell listed, std::uintptr_t address, std::size_t size,
                                            Entry access) {
  const Entry *entry = &entries_[listed.reader];
  if (entry->kind == Entry::Link) {
    if (!canPass(*entry, access)) return std::nullopt;
    ++entry;
  }
  std::array<const Entry *, 2>
      exempt; // NOLINT(cppcoreguidelines-pro-type-member-init): filled as it is counted
  std::size_t exemptCount = 0;
  const Entry *const first = entry;
  bool isKnown = false;
  do {
    if (entry->handle == kNobody) continue;
    if (entry->label != kNoLabel) return std::nullopt;
    if (state_.isParallel(entry->handle) && (entry->kind == Entry::Write || access.kind == Entry::Write)) {
      if (entry->locks != access.locks || !locksets_.excludesItself(access.locks) ||
          state_.mayBeJoinedFirst(entry->handle) || exemptCount == exempt.size())
        return std::nullopt;
      exempt[exemptCount++] = entry;
    }
    isKnown = isKnown || standsFor(*entry, access);
  } while (!entry++->isLast);
  if (!isKnown && (access.kind != Entry::Read || !hasManyLockedReads({first, entry}))) return std::nullopt;

  bool isSetAside = false;
  for (const Entry *earlier : std::span(exempt).first(exemptCount))
    isSetAside |=
        findings_.exempt({address, size, earlier->handle, access.handle, earlier->kind == Entry::Write,
                          access.kind == Entry::Write}) == Ruling::SetAside;
  return isSetAside ? addSetAside(listed, access) : listed;
}

} // namespace spawnsan
