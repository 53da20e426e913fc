// The race detector: takes the events of one serial run and reports conflicts.
#pragma once

#include "detector/core/collector.h"
#include "detector/core/findings.h"
#include "detector/core/history/sweep.h"

namespace spawnsan {

struct DetectorOptions {
  bool strict = false; ///< Locks and atomics excuse nothing.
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

class Detector {
public:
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
  void endChild() {
    bags_.endChild();
    heap_.switchStrands();
    if (!locksets_.anyHeld()) return;
    locksets_.endChild(bags_.depth());
    setGate();
  }
  void sync() {
    if (locksets_.anyHeld()) locksets_.sync(bags_.depth());
    bags_.sync();
    if (bags_.depth() == 0) setGate();
  }

  void read(std::uintptr_t address, std::size_t size, Handle handle);
  void write(std::uintptr_t address, std::size_t size, Handle handle);
  void accessAtomically(std::uintptr_t address, std::size_t size, Handle handle, bool writes);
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

  LockId newImplicitLock() { return locksets_.newLock() | kImplicitLock; }
  Locksets::Holdings exchangeLocks(Locksets::Holdings holdings);
  Locksets::Holdings lendLocks() { return locksets_.lend(); }
  [[nodiscard]] bool holdsLocks() const { return locksets_.anyHeld(); }

  /// From now on, a conflict is a race only if `reachability` agrees. Null ends that.
  void refineBy(Reachability *reachability) { lists_.refineBy(reachability); }
  /// Set while a reader that counts as parallel may be joined before the running strand is. An inlined check
  /// would then lose a read, so all checks take the slow path.
  void keepEveryReader(bool keeps) {
    if (std::exchange(keepsEveryReader_, keeps) != keeps) setGate();
  }

  /// From now on, asks Findings::isWatched() of each access, which an inlined check cannot do. By the time
  /// that a conflict is set aside, its first access may already have displaced another.
  void watch() {
    watches_ = true;
    setGate();
  }

  /// Accesses go unchecked until each call has been matched.
  void disableChecking();
  void enableChecking();
  [[nodiscard]] bool isCheckingEnabled() const { return disabled_ == 0; }

  void collect();
  /// Each one gives the records new numbers.
  [[nodiscard]] std::size_t collections() const { return collections_; }
  [[nodiscard]] BagSnapshot snapshotBags() const { return collector_.snapshotBags(); }

  [[nodiscard]] bool isIdle() const { return bags_.depth() == 0; }
  [[nodiscard]] bool canFindRaces() const { return !isIdle() || !lasting_.empty(); }
  [[nodiscard]] HotState &state() const { return *state_; }
  [[nodiscard]] const CallStack &stack() const { return stack_; }
  [[nodiscard]] const SpBags &bags() const { return bags_; }
  [[nodiscard]] const Shadow &shadow() const { return shadow_; }
  [[nodiscard]] HeapBlocks &heap() { return heap_; }
  [[nodiscard]] const HeapBlocks &heap() const { return heap_; }

private:
  /// In cells. Finding the runs of a longer range costs less than it saves.
  static constexpr std::size_t kShortRange = 16;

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
    Cell *cells = state.cellFor(address, grain);
    std::size_t done = 0;
#pragma nounroll
    while (done < count && recordFew<kWrites>(state, cells + done, cells + count - 1, handle)) done += kFew;
    return std::min(done, count) << grain;
  }

  template <bool kWrites>
  Cell check(Cell history, std::uintptr_t address, std::size_t size, Handle handle, LocksetId locks);
  LocksetId locksFor(bool atomic) {
    return atomic || locksets_.anyHeld() ? locksets_.current(atomic) : kNoLocks;
  }
  bool isWatched(Handle handle) { return watches_ && findings_.isWatched(handle); }
  /// Whether record() and the sweeps may check this access.
  bool isOrdinary(Handle handle) { return !needsSlowPath() && !isWatched(handle); }
  [[nodiscard]] bool needsSlowPath() const {
    return disabled_ != 0 || locksets_.anyHeld() || keepsEveryReader_;
  }
  [[nodiscard]] bool needsRefining(Cell history, bool writes) const;
  void setGate();

  Findings &findings_;
  bool strict_;
  Sweeps sweeps_;
  Reserved<HotState> state_;
  CallStack stack_;
  SpBags bags_;
  Shadow shadow_;
  Locksets locksets_;
  LockedHistories lists_;
  HeapBlocks heap_;
  LastingAccesses lasting_{shadow_, lists_, findings_};
  Collector collector_;
  std::size_t listLimit_;
  std::size_t collections_ = 0;
  unsigned disabled_ = 0;
  bool watches_ = false;
  bool keepsEveryReader_ = false;
};

} // namespace spawnsan
