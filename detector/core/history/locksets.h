// The locks that the running strand holds, and the sets of locks that earlier accesses held.
//
// A lock that is held at a spawn is held by the child and by the continuation, yet does not keep them apart.
// Such a hold gets an acquisition number, and two accesses with the same number are not protected by it.
#pragma once

#include "detector/core/findings.h"

#include <array>
#include <cassert>
#include <compare>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace spawnsan {

using LockId = std::uint32_t;
using LocksetId = std::uint32_t;

inline constexpr LocksetId kNoLocks = 0;
/// Of an atomic access under no lock.
inline constexpr LocksetId kOnlyAtomic = 1;
/// Held by every atomic access.
inline constexpr LockId kAtomicLock = 0;
/// Set in the locks that stand for a rule of the language. They hold in strict mode too, and need no mention.
inline constexpr LockId kImplicitLock = 1U << 31;
/// Held by a Cilk-5 `x += spawn f()`, and as a reader by its parent's own updates.
inline constexpr LockId kInletLock = kImplicitLock | 1;

struct Hold {
  LockId lock;
  std::uint32_t acquisition; ///< Zero unless the lock has been held at a spawn.
  bool shared;

  friend auto operator<=>(const Hold &, const Hold &) = default;
};

class Locksets {
  struct Held {
    Hold hold;
    unsigned count;         ///< For recursive locks.
    std::size_t depth;      ///< At which it was taken.
    std::size_t spawnDepth; ///< Of the outermost region with a child outstanding from under it, or zero.
    bool mayHaveChangedThreads = false;
  };

public:
  using Holdings = std::vector<Held>;

  /// Up to this many locks at once, long histories can be pruned without loss: see LockedHistories.
  static constexpr std::size_t kMaxHeld = 16;

  explicit Locksets(Findings &findings);

  LockId newLock();

  /// `depth` is the number of open levels in the SP-bags.
  void acquire(LockId lock, bool shared, std::size_t depth);
  void release(LockId lock);
  /// The region at `depth` starts a child, ends one, or syncs.
  void beginChild(std::size_t depth);
  void endChild(std::size_t depth);
  void sync(std::size_t depth);

  /// Another task runs, with locks of its own.
  Holdings exchange(Holdings holdings);
  /// What a task inherits if it is sure to end before its creator releases anything.
  Holdings lend();
  /// Code of the running strand has run on another fiber, which then had these to lend.
  void catchUpWith(const Holdings &lent);

  void noteThreadMayChange();
  /// Whether another thread may hold it by now than took it, since a continuation can be stolen.
  [[nodiscard]] bool mayHaveChangedThreads(LockId lock) const;
  [[nodiscard]] bool anyHeld() const { return !held_.empty(); }
  LocksetId current(bool atomic) {
    const LocksetId cached = current_[atomic ? 1 : 0];
    assert(cached == kNoLocks || holds(cached).size() == held_.size() + (atomic ? 1 : 0));
    return cached != kNoLocks || (!atomic && held_.empty()) ? cached : findCurrent(atomic);
  }

  /// The same for a plain access, or kNoLocks if it has not been asked for since they changed.
  [[nodiscard]] LocksetId cachedCurrent() const { return current_[0]; }

  /// Whether accesses with these sets exclude each other.
  bool protect(LocksetId first, LocksetId second);
  /// Whether two accesses with this set are exempt, whatever becomes of any acquisition.
  [[nodiscard]] bool excludesItself(LocksetId set) const { return traits_[set].excludesItself; }
  void beginCount() { ++count_; }
  /// Whether the set is one ordinary lock, which has not been counted since that call.
  bool countsAsNewLock(LocksetId set) {
    return traits_[set].isOneLock && std::exchange(traits_[set].countedIn, count_) != count_;
  }
  [[nodiscard]] bool shareImplicitLock(LocksetId first, LocksetId second) const;
  /// Whether every set that `hold` protects against, `set` protects against too.
  [[nodiscard]] bool implies(Hold hold, LocksetId set) const;
  [[nodiscard]] std::span<const Hold> holds(LocksetId set) const { return *sets_[set]; }

  /// Says that a history was pruned on the assumption of kMaxHeld.
  void relyOnMaxHeld() { reliedOnMaxHeld_ = true; }

private:
  struct Acquisition {
    enum State : std::uint8_t {
      Live,
      Ended,
      Void
    } state = Live; ///< Void: released before a child was joined.
    bool excusedConflict = false;
  };

  struct Traits {
    bool excludesItself;
    bool isOneLock;
    std::uint64_t countedIn = 0;
  };

  struct HoldsHash {
    std::size_t operator()(const std::vector<Hold> &holds) const;
  };

  LocksetId findCurrent(bool atomic);
  LocksetId intern(const std::vector<Hold> &holds);
  void end(const Held &held);
  void numberAcquisition(Held &held);
  void forgetCurrent() { current_ = {}; }

  Findings &findings_;
  std::vector<Held> held_;
  std::vector<Acquisition> acquisitions_;
  std::unordered_map<std::vector<Hold>, LocksetId, HoldsHash> ids_;
  std::vector<Hold> sorted_; ///< Kept between calls of current(), to spare an allocation.
  std::vector<const std::vector<Hold> *> sets_;
  std::vector<Traits> traits_;
  std::uint64_t count_ = 0;
  std::vector<LocksetId> alone_;       ///< By LockId, the set of that lock alone, if it has been needed.
  std::array<LocksetId, 2> current_{}; ///< Cached, without and with kAtomicLock.
  LockId nextLock_ = 2;
  bool reliedOnMaxHeld_ = false;
};

} // namespace spawnsan
