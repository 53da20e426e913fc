// The race detector: takes the events of one serial run and reports conflicts.
#pragma once

#include "detector/core/collector.h"
#include "detector/core/findings.h"
#include "detector/core/history/focus.h"
#include "detector/core/history/sweep.h"
#include "detector/core/history/transitions.h"
#include "detector/core/order/hand_overs.h"
#include "detector/core/order/strand_graph.h"
#include "runtime/abi/hashing.h"

namespace spawnsan {

struct DetectorOptions {
  CollectorLimits limits;
  Sweeps sweeps = fastestSweeps();
};

/// What a loop accesses at one place in the source: `count` rows of `size` bytes, `stride` apart.
struct Rows {
  std::uintptr_t address;
  std::size_t size;
  std::ptrdiff_t stride;
  std::size_t count;
};

class Detector : RecordKeeper {
public:
  /// What belongs to the running fiber.
  struct Position {
    std::vector<SpBags::Level> levels;
    Locksets::Holdings locks;
    unsigned timesDisabled = 0;
  };

  Detector(Findings &findings, const DetectorOptions &options);

  /// As in SpBags. The child must make its own record before its first access.
  void open(const void *region) {
    bags_.open(region);
    if (bags_.depth() == 1) setGate();
  }
  void beginChild() {
    bags_.beginChild();
    heap_.switchStrands();
    if (locksets_.anyHeld()) locksets_.beginChild(bags_.depth());
  }
  /// Unless the level is promoted, the parent goes on from here.
  void endChild() {
    const SpBags::Level &level = bags_.levels().back();
    const bool isParentStale = firstFresh_ > level.childRecord && !level.promoted;
    bags_.endChild();
    heap_.switchStrands();
    if (isParentStale) refreshRecords();
    if (!locksets_.anyHeld()) return;
    locksets_.endChild(bags_.depth());
    setGate();
  }
  void sync() {
    if (locksets_.anyHeld()) locksets_.sync(bags_.depth());
    bags_.sync();
    if (bags_.depth() == 0)
      noteStrandChange();
    else if (bags_.filled() > fillLimit_) [[unlikely]]
      shortenRuns();
  }

  void read(std::uintptr_t address, std::size_t size, Handle handle);
  void write(std::uintptr_t address, std::size_t size, Handle handle);
  void accessAtomically(std::uintptr_t address, std::size_t size, Handle handle, bool writes);
  /// Does the same if the cell needs no list, and there is nothing to tell. Otherwise does nothing.
  template <bool kWrites>
  [[gnu::always_inline]] inline bool recordAtomic(std::uintptr_t address, std::size_t size, Handle handle);
  /// As read() and write(), if these bytes have only been accessed under the locks that are held, and there
  /// is nothing to tell. Otherwise does nothing.
  template <bool kWrites>
  [[gnu::always_inline]] inline bool repeatUnderLock(std::uintptr_t address, std::size_t size, Handle handle);
  /// From now on Findings::exempt() hears of each conflict under a lock, even at a quiet site.
  void tellEveryExemption() {
    tellsEveryExemption_ = true;
    setGate();
  }
  /// Whether the running strand has read bytes with this list already, and nothing has happened since.
  [[nodiscard]] bool hasRead(Cell history) const {
    const ReadList &last = readLists_[history.reader % readLists_.size()];
    return history == last.history && last.stretch == heap_.stretch();
  }
  [[nodiscard]] SiteKey siteKeyOf(Handle handle) const {
    return {state_->recordFor(handle).groupAndFolded << kSiteBits | siteOf(handle)};
  }
  /// A site in a library stands for many places, so it may be quiet only together with its caller's.
  [[nodiscard]] SiteKey siteKeyWithCallerOf(Handle handle) const {
    const std::uintptr_t caller = siteKeyOf(state_->recordFor(handle).caller).groupAndSite * kGoldenRatio;
    return {siteKeyOf(handle).groupAndSite + (caller ^ (caller >> 32))};
  }
  /// As read() and write(), for accesses of 2^grain bytes each. The grain bears on speed alone.
  template <bool kWrites>
  void accessRange(std::uintptr_t address, std::size_t size, unsigned grain, Handle handle) {
    const std::size_t done = recordShort<kWrites>(address, size, grain, handle);
    if (done != size) accessRuns<kWrites>(address + done, size - done, grain, handle, false);
  }
  template <bool kWrites> void accessRows(Rows rows, unsigned grain, Handle handle);
  /// As in LastingAccesses. While there are any, serial code is checked too.
  void beginLasting(const LastingAccess &access);
  void endLasting(std::uintptr_t address, const void *owner);
  /// A new object starts here, with no history.
  void birth(std::uintptr_t address, std::size_t size);
  /// Of the history of this dead memory, only its death need be remembered.
  void collapse(std::uintptr_t address, std::size_t size, Handle death) {
    shadow_.collapse(address, size, {death, kNobody});
  }

  /// The lock whose storage starts at `address`.
  LockId lockAt(std::uintptr_t address);
  void acquire(LockId lock, bool shared);
  void release(LockId lock);

  /// The sync that comes next may resume on another thread.
  void noteThreadMayChange() { locksets_.noteThreadMayChange(); }
  [[nodiscard]] bool mayHaveChangedThreads(LockId lock) const {
    return locksets_.mayHaveChangedThreads(lock);
  }
  Locksets::Holdings exchangeLocks(Locksets::Holdings holdings);
  Locksets::Holdings lendLocks() { return locksets_.lend(); }
  void catchUpWith(const Locksets::Holdings &lent) {
    locksets_.catchUpWith(lent);
    setGate();
  }
  [[nodiscard]] bool holdsLocks() const { return locksets_.anyHeld(); }

  void exchangePosition(Position &other);

  /// Follows each change of the graph.
  void noteStrandChange();
  /// In its place, when a strand gives way to a sibling that follows just the same.
  void noteSibling() { lists_.beginStretch(); }
  /// A group that is joined last has been joined.
  void noteBarrier() { pairs_.demote(); }
  /// New records for the activations whose last words are at or above `lowest`.
  void renewRecords(const FrameWord *lowest) {
    heap_.switchStrands();
    if (lowest != state_->header.top || !renewInnermost()) renewEach(lowest);
  }
  /// The records made so far must not be used for later accesses.
  void outdateRecords() {
    firstFresh_ = state_->header.nextRecord;
    lists_.beginStretch();
    heap_.publish();
  }
  /// Renews those of the running strand that are outdated, or that a child took over.
  void refreshRecords();
  /// The ranges of records that refreshRecords() has made since the last collection.
  [[nodiscard]] std::span<const std::pair<RecordId, RecordId>> refreshedRecords() const { return refreshed_; }
  /// No collection has renumbered the records from here on.
  [[nodiscard]] RecordId firstUncollected() const { return firstUncollected_; }

  /// From now on, asks Findings::isWatched() of each access, which an inlined check cannot do. By the time
  /// that a conflict is set aside, its first access may already have displaced another.
  void watch() {
    watches_ = true;
    heap_.switchStrands(); // What was made of a history before is no guide now.
    setGate();
  }

  /// Accesses go unchecked until each call has been matched.
  void disableChecking();
  void enableChecking();
  [[nodiscard]] bool isCheckingEnabled() const { return disabled_ == 0; }
  [[nodiscard]] unsigned timesDisabled() const { return disabled_; }

  /// While this is set, the detector follows the strands and checks nothing.
  void skipAccesses(bool skips) {
    skipsAccesses_ = skips;
    setGate();
  }
  /// From now on the accesses that it does not cover may go unchecked. Null for none. While it `grows`, each
  /// access adds what would conflict with it, and is checked.
  void setFocus(Focus *focus, bool grows = false) {
    if (std::exchange(focus_, focus) != focus || growsFocus_ != grows) {
      growsFocus_ = grows;
      setGate();
    }
  }
  /// Adds whatever would conflict with an access in the history that has an earlier record.
  void addAccessesBefore(RecordId record, Focus &focus);
  /// Returns whether a plain access is out of focus, and may be left at that.
  [[gnu::always_inline]] bool passesOverQuickly(std::uintptr_t address, std::size_t size, bool writes) {
    if (!quickFocus_ || !isScalar(address, size) || quickFocus_->covers(address, writes)) return false;
    ++passedOver_;
    return true;
  }
  /// The next plain write ends this, and every check is slow until then. Returns whether one was awaited.
  bool awaitWrite(bool awaits) {
    const bool wasAwaited = std::exchange(awaitsWrite_, awaits);
    setGate();
    return wasAwaited;
  }
  /// Otherwise compiled code does so only when the detector is idle: see HotHeader.
  void divertEverySpawn() {
    divertsEverySpawn_ = true;
    setGate();
  }

  void addKeeper(RecordKeeper &keeper) { keepers_.push_back(&keeper); }

  void collect();
  /// Grows with the program's calls, ranges and slow checks, alike in every run.
  [[nodiscard]] std::uint64_t effort() const {
    return effort_ + (passedOver_ / kPassesPerEffort) + (state_->header.nextRecord - firstUncollected_);
  }
  /// Each one gives the records new numbers.
  [[nodiscard]] std::size_t collections() const { return collections_; }
  [[nodiscard]] BagSnapshot snapshotBags() const { return collector_.snapshotBags(); }

  [[nodiscard]] bool isIdle() const { return bags_.depth() == 0 && !graph_.isActive(); }
  /// Memory that may be zeroed in a copy of the process, since no history there matters any more.
  [[nodiscard]] std::vector<std::span<char>> disposableMemory() const {
    return canFindRaces() ? std::vector<std::span<char>>() : shadow_.reservations();
  }
  [[nodiscard]] bool hasLastingAccesses() const { return !lasting_.empty(); }
  [[nodiscard]] bool canFindRaces() const { return !isIdle() || hasLastingAccesses(); }
  [[nodiscard]] HotState &state() const { return *state_; }
  [[nodiscard]] const CallStack &stack() const { return stack_; }
  [[nodiscard]] CallStack &stack() { return stack_; }
  [[nodiscard]] const SpBags &bags() const { return bags_; }
  [[nodiscard]] SpBags &bags() { return bags_; }
  [[nodiscard]] const StrandGraph &graph() const { return graph_; }
  [[nodiscard]] StrandGraph &graph() { return graph_; }
  [[nodiscard]] HandOvers &handOvers() { return handOvers_; }
  [[nodiscard]] const Shadow &shadow() const { return shadow_; }
  [[nodiscard]] HeapBlocks &heap() { return heap_; }
  [[nodiscard]] const HeapBlocks &heap() const { return heap_; }

private:
  /// In cells. Finding the runs of a longer range costs less than it saves.
  static constexpr std::size_t kShortRange = 31;

  static constexpr std::uint64_t kPassesPerEffort = 8;

  struct ReadList {
    Cell history;
    std::uint64_t stretch;
  };

  template <bool kWrites> void access(std::uintptr_t address, std::size_t size, Handle handle, bool atomic);
  template <bool kWrites>
  void accessRuns(std::uintptr_t address, std::size_t size, unsigned grain, Handle handle, bool atomic);

  /// Looks for a few cells where an inlined check would. Returns how many bytes it got through.
  template <bool kWrites>
  std::size_t recordShort(std::uintptr_t address, std::size_t size, unsigned grain, Handle handle) {
    HotState &state = *state_;
    const std::size_t count = size >> grain;
    if (state.header.gate != Gate::Open || count - 1 >= kShortRange || address >> grain << grain != address ||
        (address % kChunkSize) + size > kChunkSize)
      return 0;
    return recordEach<kWrites>(state, {state.cellFor(address, grain), count}, handle) << grain;
  }

  template <bool kWrites>
  [[gnu::always_inline]] inline std::size_t recordRows(Rows rows, std::size_t cellCount, unsigned grain,
                                                       Handle handle);
  /// For an access with no lock: as Transitions::repeat().
  template <bool kWrites> bool repeat(Cell &history, Handle handle, Bytes bytes) const {
    return lasting_.empty() && transitions_.repeat(history, {heap_.stretch(), handle, kWrites}, bytes);
  }

  template <bool kWrites>
  [[gnu::always_inline]] inline Cell checkAnew(Cell history, std::uintptr_t address, std::size_t size,
                                               Handle handle, LocksetId locks);
  template <bool kWrites>
  [[gnu::always_inline]] inline Cell check(Cell history, std::uintptr_t address, std::size_t size,
                                           Handle handle, LocksetId locks);
  template <bool kWrites>
  Cell checkUnlisted(Cell history, std::uintptr_t address, std::size_t size, Handle handle, LocksetId locks);
  Cell checkInList(Cell history, std::uintptr_t address, std::size_t size, LockedHistories::Entry access);
  /// Whether neither access can race any more.
  [[nodiscard]] bool isSettled(Cell plain) const {
    return !state_->isParallel(plain.writer) && !state_->isParallel(plain.reader) &&
           recordOf(std::max(plain.writer, plain.reader)) < bags_.firstUnsettled(graph_);
  }
  LocksetId locksFor(bool atomic) {
    return atomic || locksets_.anyHeld() ? locksets_.current(atomic) : kNoLocks;
  }
  bool isWatched(Handle handle) { return watches_ && findings_.isWatched(handle); }
  /// Whether record() and the sweeps may check this access.
  bool isOrdinary(Handle handle) { return !needsSlowPath() && !isWatched(handle); }
  [[nodiscard]] bool needsSlowPath() const { return disabled_ != 0 || locksets_.anyHeld() || awaitsWrite_; }
  [[nodiscard]] bool isChecking() const { return state_->header.gate != Gate::Idle && disabled_ == 0; }
  /// As in each iteration of most loops. Does nothing unless that activation has one record, and there is
  /// room.
  bool renewInnermost() {
    HotState &state = *state_;
    const auto [base, position] = state.header.top->handles;
    if (state.header.nextRecord >= state.header.recordLimit || base == kNobody ||
        state.recordFor(base).group().groupCount != 1)
      return false;
    const RecordId record = state.header.nextRecord++;
    state.records[record] = state.recordFor(base);
    state.header.top->handles = {makeHandle(record, 0), makeHandle(record, siteOf(position))};
    return true;
  }
  /// Whether the access is out of focus, and so needs no check.
  bool passesOver(Bytes bytes, bool writes, bool atomic) {
    return focus_ && isOutOfFocus(bytes, writes, atomic);
  }
  bool isOutOfFocus(Bytes bytes, bool writes, bool atomic);
  void renewEach(const FrameWord *lowest);
  bool settleAtomics(std::span<Cell> cells);
  bool needsEveryReader(Cell history, bool writes);
  void setGate();
  void shortenRuns();

  void beforeCollection() override;
  void forEachBoundary(const std::function<void(RecordId &)> &visit) override;
  void afterCollection() override;

  Findings &findings_;
  Sweeps sweeps_;
  Reserved<HotState> state_;
  CallStack stack_;
  SpBags bags_;
  StrandGraph graph_;
  HandOvers handOvers_;
  Shadow shadow_;
  Locksets locksets_;
  ReaderPairs pairs_;
  LockedHistories lists_;
  HeapBlocks heap_;
  LastingAccesses lasting_{shadow_, lists_, findings_};
  std::vector<RecordKeeper *> keepers_{this};
  Collector collector_;
  std::size_t listLimit_;
  std::uint64_t fillLimit_;
  std::size_t collections_ = 0;
  unsigned disabled_ = 0;
  bool watches_ = false;
  bool skipsAccesses_ = false;
  bool awaitsWrite_ = false;
  std::uint64_t effort_ = 0;
  Focus *focus_ = nullptr;
  bool growsFocus_ = false;
  const Focus *quickFocus_ = nullptr; ///< That, unless a write would have other effects than on its history.
  std::uint64_t passedOver_ = 0;
  bool divertsEverySpawn_ = false;
  bool tellsEveryExemption_ = false;
  bool isSlowForLocksAlone_ = false;
  RecordId firstFresh_ = kFirstRecord;
  RecordId firstUncollected_ = kFirstRecord;
  std::vector<std::pair<RecordId, RecordId>> refreshed_;
  std::array<ReadList, 1024> readLists_{}; ///< A cache for hasRead().
  Transitions transitions_;
};

template <bool kWrites>
bool Detector::repeatUnderLock(std::uintptr_t address, std::size_t size, Handle handle) {
  if (!isSlowForLocksAlone_ || !isScalar(address, size)) return false;
  const Cell history = *state_->cellFor(address, std::countr_zero(size));
  const LocksetId locks = locksets_.cachedCurrent();
  if (history.writer != kListed || !locksets_.excludesItself(locks)) return false;
  using Entry = LockedHistories::Entry;
  const std::optional<bool> conflicts =
      lists_.repeatAlone(history, {handle, locks, kWrites ? Entry::Write : Entry::Read});
  if (!conflicts || (*conflicts && !findings_.isQuiet(siteKeyOf(handle)) &&
                     !findings_.isQuiet(siteKeyWithCallerOf(handle))))
    return false;
  if (kWrites) heap_.publish();
  return true;
}

template <bool kWrites> bool Detector::recordAtomic(std::uintptr_t address, std::size_t size, Handle handle) {
  HotState &state = *state_;
  if (state.header.gate != Gate::Open || !isScalar(address, size)) return false;
  Cell &cell = *state.cellFor(address, std::countr_zero(size));
  if (!isAtomic(cell) && !isSettled(cell)) return false;
  const auto [writer, reader] = isAtomic(cell) ? withoutAtomic(cell) : kFresh;
  const std::uint8_t writerByte = state.parallel[recordOf(writer)];
  const std::uint8_t readerByte = state.parallel[recordOf(reader)];
  // Whether a neighbour has been here is a toss-up, so no branch asks.
  const std::uint8_t isNews = findings_.isQuiet(siteKeyOf(handle)) ? 0 : UINT8_MAX;
  const std::uint8_t either = writerByte | readerByte;
  if (((either & static_cast<std::uint8_t>(state.header.keepsEveryReader)) |
       ((kWrites ? either : writerByte) & isNews)) != 0)
    return false;
  if (kWrites) heap_.publish();
  // A parallel write stands for any later atomic, and a parallel read for any later read.
  if (!kWrites && isAtomic(cell))
    cell.reader = __builtin_unpredictable(either != 0) ? reader : handle;
  else if (!kWrites || writerByte == 0)
    cell = asAtomic(state, kWrites ? Cell{handle, readerByte != 0 ? reader : kNobody} : Cell{writer, handle});
  return true;
}

} // namespace spawnsan
