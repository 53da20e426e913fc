#include "detector/core/detector.h"

#include <cassert>

namespace spawnsan {
namespace {

using Entry = LockedHistories::Entry;

constexpr std::size_t kLeastListLimit = std::size_t{1} << 20;
/// About a tenth of a second's worth, so that only a slow run loses any of its call chains.
constexpr std::uint64_t kFirstFillLimit = std::uint64_t{1} << 32;

} // namespace

Detector::Detector(Findings &findings, const DetectorOptions &options)
    : findings_(findings), sweeps_(options.sweeps), state_(reserve<HotState>()), stack_(*state_),
      bags_(*state_), graph_(*state_), handOvers_(*state_), shadow_(*state_), locksets_(findings),
      pairs_(*state_), lists_(*state_, bags_, graph_, handOvers_, pairs_, locksets_, findings),
      collector_({*state_, stack_, bags_, shadow_, lists_, pairs_, heap_, lasting_, graph_, keepers_},
                 options.limits),
      listLimit_(kLeastListLimit), fillLimit_(kFirstFillLimit) {
  setGate();
}

void Detector::read(std::uintptr_t address, std::size_t size, Handle handle) {
  access<false>(address, size, handle, false);
}

void Detector::write(std::uintptr_t address, std::size_t size, Handle handle) {
  access<true>(address, size, handle, false);
}

void Detector::accessAtomically(std::uintptr_t address, std::size_t size, Handle handle, bool writes) {
  if (writes ? recordAtomic<true>(address, size, handle) : recordAtomic<false>(address, size, handle)) return;
  if (writes)
    access<true>(address, size, handle, /*atomic=*/true);
  else
    access<false>(address, size, handle, /*atomic=*/true);
}

template <bool kWrites>
Cell Detector::check(Cell history, std::uintptr_t address, std::size_t size, Handle handle, LocksetId locks) {
  const bool isPlain = locks == kNoLocks && lasting_.empty();
  if (isPlain && repeat<kWrites>(history, handle, {address, address + size})) return history;
  const Transitions::Access access{heap_.stretch(), handle, kWrites};
  findings_.beginAccess();
  const Cell next = checkAnew<kWrites>(history, address, size, handle, locks);
  if (isPlain) transitions_.add(history, access, next, findings_.alike());
  return next;
}

template <bool kWrites>
Cell Detector::checkAnew(Cell history, std::uintptr_t address, std::size_t size, Handle handle,
                         LocksetId locks) {
  if (history.writer != kListed) return checkUnlisted<kWrites>(history, address, size, handle, locks);
  const Entry entry{handle, locks, kWrites ? Entry::Write : Entry::Read};
  const auto next =
      lasting_.empty() && !isWatched(handle) ? lists_.repeat(history, address, size, entry) : std::nullopt;
  if (!next) return checkInList(history, address, size, entry);
  if (kWrites && locks != kNoLocks) heap_.publish();
  if (!kWrites && locks == kNoLocks)
    readLists_[history.reader % readLists_.size()] = {history, heap_.stretch()};
  if (*next != history && lists_.size() > listLimit_) state_->header.recordLimit = 0;
  return *next;
}

template <bool kWrites>
void Detector::access(std::uintptr_t address, std::size_t size, Handle handle, bool atomic) {
  if (!isChecking()) return;
  if (kWrites && !atomic && awaitsWrite_) awaitWrite(false);
  if (passesOver({address, address + size}, kWrites, atomic)) return;
  ++effort_;
  Cell *cell = isScalar(address, size) ? state_->cellFor(address, std::countr_zero(size)) : nullptr;
  if (cell && cell->writer == kElsewhere) cell = shadow_.adapt(address, std::countr_zero(size));
  if (cell)
    *cell = check<kWrites>(*cell, address, size, handle, locksFor(atomic));
  else
    accessRuns<kWrites>(address, size, kWordBits, handle, atomic);
}

template <bool kWrites>
void Detector::accessRuns(std::uintptr_t address, std::size_t size, unsigned grain, Handle handle,
                          bool atomic) {
  if (!isChecking()) return;
  if (kWrites && !atomic && awaitsWrite_) awaitWrite(false);
  if (passesOver({address, address + size}, kWrites, atomic)) return;
  effort_ += 1 + (size / kLineSize);
  const LocksetId locks = locksFor(atomic);
  const bool canSweep = !atomic && isOrdinary(handle);
  const Sweep sweep = kWrites ? sweeps_.write : sweeps_.read;
  for (const std::uintptr_t end = address + size; address < end;) {
    const CellRun run = shadow_.runAt(address, end, grain);
    std::size_t done =
        canSweep && run.cells.front().writer != kListed ? sweep(*state_, run.cells, handle) : 0;
    if (done == 0) [[unlikely]] {
      if (settleAtomics(run.cells)) continue;
      const Cell history = run.cells.front();
      done = std::ranges::find_if(run.cells, [&](Cell cell) { return cell != history; }) - run.cells.begin();
      std::ranges::fill(run.cells.first(done),
                        check<kWrites>(history, address, done << run.grain, handle, locks));
    }
    address += done << run.grain;
  }
}

bool Detector::isOutOfFocus(Bytes bytes, bool writes, bool atomic) {
  if (growsFocus_) focus_->add(bytes, Focus::conflictingWith(writes));
  if (growsFocus_ || focus_->covers(bytes, writes)) return false;
  ++passedOver_;
  if (writes && (atomic || locksets_.anyHeld())) heap_.publish();
  return true;
}

void Detector::addAccessesBefore(RecordId record, Focus &focus) {
  Cell last = kFresh;
  std::optional<Entry::Kind> strongest;
  shadow_.forEachHistory([&](Bytes bytes, Cell history) {
    if (std::exchange(last, history) != history) strongest = lists_.strongestBefore(history, record);
    if (strongest) focus.add(bytes, Focus::conflictingWith(strongest == Entry::Write));
  });
}

/// Clears the atomic cells at the start that can race no more. Returns whether there was one.
bool Detector::settleAtomics(std::span<Cell> cells) {
  auto cell = cells.begin();
  while (cell != cells.end() && isAtomic(*cell) && isSettled(withoutAtomic(*cell))) *cell++ = kFresh;
  return cell != cells.begin();
}

/// Looks for each row's cells where an inlined check would, as far as the end of the first one's chunk.
/// Returns how many rows it got through.
template <bool kWrites>
std::size_t Detector::recordRows(Rows rows, std::size_t cellCount, unsigned grain, Handle handle) {
  HotState &state = *state_;
  const bool mayRecord = !isWatched(handle);
  const Bytes all{rows.address, rows.address + (rows.stride * (rows.count - 1)) + rows.size};
  Cell *cells = state.cellFor(rows.address, grain);
  std::size_t end = (rows.address % kChunkSize) + rows.size;
  // Rows mostly share a history, so one verdict serves for many. No cell of a plane holds this one.
  auto before = std::bit_cast<std::uint64_t>(Cell{kSplit, kSplit});
  Cell after{};
  for (std::size_t row = 0; row < rows.count; ++row, end += rows.stride, cells += rows.stride >> grain) {
    if (end > kChunkSize) return row;
#pragma nounroll
    for (Cell &cell : std::span(cells, cellCount)) {
      if (std::bit_cast<std::uint64_t>(cell) != before) {
        before = std::bit_cast<std::uint64_t>(after = cell);
        if (!(mayRecord && record<kWrites>(state, after, handle)) && !repeat<kWrites>(after, handle, all))
          return row;
      }
      cell = after;
    }
  }
  return rows.count;
}

template <bool kWrites> void Detector::accessRows(Rows rows, unsigned grain, Handle handle) {
  if (!isChecking() || rows.size == 0 || rows.count == 0) return;
  const std::size_t distance = std::abs(rows.stride);
  if (rows.stride < 0) rows.address -= distance * (rows.count - 1);
  rows.stride = std::abs(rows.stride);
  if (distance <= rows.size)
    return accessRange<kWrites>(rows.address, rows.size + (distance * (rows.count - 1)), grain, handle);

  if (!growsFocus_ &&
      passesOver({rows.address, rows.address + rows.size + (distance * (rows.count - 1))}, kWrites, false))
    return;
  effort_ += rows.count / kShortRange;
  const std::size_t cellCount = rows.size >> grain;
  const bool areShort = cellCount <= kShortRange &&
                        (rows.address | rows.size | distance) % (1U << grain) == 0 && !needsSlowPath() &&
                        !focus_;
  for (; rows.count != 0; --rows.count, rows.address += distance) {
    if (areShort) {
      const std::size_t done = cellCount == 1 ? recordRows<kWrites>(rows, 1, grain, handle)
                                              : recordRows<kWrites>(rows, cellCount, grain, handle);
      rows.address += done * distance;
      rows.count -= done;
      if (rows.count == 0) break;
    }
    accessRange<kWrites>(rows.address, rows.size, grain, handle);
  }
}

template void Detector::accessRuns<false>(std::uintptr_t, std::size_t, unsigned, Handle, bool);
template void Detector::accessRuns<true>(std::uintptr_t, std::size_t, unsigned, Handle, bool);
template void Detector::accessRows<false>(Rows, unsigned, Handle);
template void Detector::accessRows<true>(Rows, unsigned, Handle);

/// The rule of SP-bags, which compiled code repeats inline for the case without a conflict.
template <bool kWrites>
Cell Detector::checkUnlisted(Cell history, std::uintptr_t address, std::size_t size, Handle handle,
                             LocksetId locks) {
  const Entry entry{handle, locks, kWrites ? Entry::Write : Entry::Read};
  settleAtomics({&history, 1});
  const bool hasPair = ReaderPairs::isPair(history.reader) && state_->isParallel(history.reader);
  if (locks != kNoLocks || isAtomic(history) || isWatched(handle) ||
      (hasPair && (kWrites || state_->mayBeJoinedFirst(history.reader)))) [[unlikely]]
    return checkInList(history, address, size, entry);
  if (state_->header.keepsEveryReader && needsEveryReader(history, kWrites)) [[unlikely]] {
    if (state_->isParallel(history.writer) || !graph_.isOnOtherTrack(history.reader) || pairs_.isFull())
      return checkInList(history, address, size, entry);
    return {history.writer, pairs_.add(history.reader, handle)};
  }
  assert(history.writer >= kNobody && history.reader >= kNobody &&
         recordOf(handle) < state_->header.nextRecord);
  const bool readerIsParallel = state_->isParallel(history.reader);
  Ruling onWriter = Ruling::Settled;
  Ruling onReader = Ruling::Settled;
  if (state_->isParallel(history.writer)) [[unlikely]]
    onWriter = findings_.judge({address, size, history.writer, handle, true, kWrites});
  if (kWrites && readerIsParallel) [[unlikely]]
    onReader = findings_.judge({address, size, history.reader, handle, false, true});
  if (onWriter == Ruling::SetAside || onReader == Ruling::SetAside) [[unlikely]] {
    if (lists_.size() > listLimit_) state_->header.recordLimit = 0;
    return lists_.addSetAside(history, entry);
  }
  if (onReader == Ruling::Superseded) return {handle, kNobody};
  const Cell next = kWrites ? Cell{handle, history.reader}
                            : Cell{history.writer, readerIsParallel ? history.reader : handle};
  assert(next == afterAccess(*state_, history, handle, kWrites).value_or(next));
  return next;
}

Cell Detector::checkInList(Cell history, std::uintptr_t address, std::size_t size, Entry access) {
  const bool writes = access.kind == Entry::Write;
  if (writes && access.locks != kNoLocks) heap_.publish();
  if (lists_.size() > listLimit_) state_->header.recordLimit = 0;
  if (!lasting_.empty()) lasting_.check(address, size, access.handle, writes);
  return lists_.access(history, address, size, access, isWatched(access.handle));
}

/// Afterwards the bytes of HotState::parallel for this history are exact.
bool Detector::needsEveryReader(Cell history, bool writes) {
  if (state_->isParallel(history.writer)) graph_.relate(history.writer);
  return state_->mayBeJoinedFirst(history.reader) &&
         graph_.relate(history.reader) == Relation::ParallelForNow && !writes;
}

void Detector::beginLasting(const LastingAccess &access) {
  lasting_.begin(access);
  if (lists_.size() > listLimit_) state_->header.recordLimit = 0;
  setGate();
}

void Detector::endLasting(std::uintptr_t address, const void *owner) {
  lasting_.end(address, owner);
  setGate();
}

void Detector::birth(std::uintptr_t address, std::size_t size) {
  if (state_->header.gate == Gate::Idle) return;
  shadow_.clear(address, size);
  if (isScalar(address, size) && !focus_) shadow_.adapt(address, std::countr_zero(size));
}

LockId Detector::lockAt(std::uintptr_t address) {
  const Cell history = shadow_.peek(address);
  Cell identified = history;
  const LockId lock = lists_.lockAt(identified);
  if (identified != history) shadow_.runAt(address, address + 1, kWordBits).cells.front() = identified;
  return lock;
}

void Detector::acquire(LockId lock, bool shared) {
  locksets_.acquire(lock, shared, bags_.depth());
  setGate();
}

void Detector::release(LockId lock) {
  locksets_.release(lock);
  setGate();
}

Locksets::Holdings Detector::exchangeLocks(Locksets::Holdings holdings) {
  holdings = locksets_.exchange(std::move(holdings));
  setGate();
  return holdings;
}

void Detector::exchangePosition(Position &other) {
  bags_.exchange(other.levels);
  std::swap(disabled_, other.timesDisabled);
  other.locks = exchangeLocks(std::move(other.locks));
}

void Detector::noteStrandChange() {
  heap_.switchStrands();
  graph_.forgetStandIns();
  lists_.beginStretch();
  if (pairs_.any() && (!graph_.isActive() || graph_.isInterleaved())) [[unlikely]] {
    graph_.isActive() ? pairs_.demote() : pairs_.retire();
    if (pairs_.wantsCollection()) state_->header.recordLimit = 0;
  }
  state_->header.keepsEveryReader = graph_.isActive() && graph_.keepsEveryReader();
  if (isIdle()) handOvers_.reset();
  setGate();
}

void Detector::disableChecking() {
  ++disabled_;
  setGate();
}

void Detector::enableChecking() {
  if (disabled_ != 0) --disabled_;
  setGate();
}

void Detector::collect() {
  collector_.collect();
  ++collections_;
  fillLimit_ = bags_.filled() + kFirstFillLimit;
  heap_.switchStrands(); // Lists have new numbers, so hasRead() must forget them.
  listLimit_ = kLeastListLimit + (2 * lists_.size()) + state_->header.recordLimit;
}

/// Each level of a deep nest of spawns fills the records of all those inside it. Folded, they are few.
void Detector::shortenRuns() {
  collector_.foldRecursion();
  collect();
  // As long as a collection takes.
  constexpr std::uint64_t kBytesPerRecord = 256;
  fillLimit_ = bags_.filled() + (kBytesPerRecord * state_->header.recordLimit);
}

void Detector::beforeCollection() {
  effort_ = effort();
  graph_.beforeCollection();
  handOvers_.beforeCollection();
}

void Detector::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  graph_.forEachBoundary(visit);
  handOvers_.forEachBoundary(visit);
  visit(firstFresh_);
}

void Detector::afterCollection() {
  refreshed_.clear();
  firstUncollected_ = state_->header.nextRecord;
  lists_.beginStretch();
  graph_.afterCollection();
  handOvers_.afterCollection();
}

void Detector::setGate() {
  HotHeader &header = state_->header;
  isSlowForLocksAlone_ =
      !watches_ && !focus_ && disabled_ == 0 && !awaitsWrite_ && !tellsEveryExemption_ && lasting_.empty();
  quickFocus_ = growsFocus_ || awaitsWrite_ || locksets_.anyHeld() ? nullptr : focus_;
  header.divertsSpawns = isIdle() || divertsEverySpawn_;
  if (!canFindRaces() || skipsAccesses_)
    header.gate = Gate::Idle;
  else
    header.gate = watches_ || needsSlowPath() || focus_ ? Gate::Slow : Gate::Open;
}

} // namespace spawnsan
