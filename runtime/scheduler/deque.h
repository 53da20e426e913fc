// A worker's waiting continuations, under the THE protocol of Frigo, Leiserson and Randall, "The
// Implementation of the Cilk-5 Multithreaded Language" (PLDI 1998). The owner pushes and pops in compiled
// code (abi.h) with no fence; a thief makes up for that by fencing every thread. tests/scheduler/deque.pml is
// a model of both sides, and must change with them.
#pragma once

#include "runtime/abi/parallel.h"
#include "runtime/scheduler/spin_lock.h"

#include <mutex>
#include <vector>

namespace spawnsan::scheduler {

/// Must precede fenceAllThreads().
void enableFencingAllThreads();
/// When it returns, every thread of the process has passed a full fence since the call.
void fenceAllThreads();

class Deque : public DequeEnds {
public:
  Deque();

  // For any thread.
  /// A hint, unless the owner asks.
  [[nodiscard]] bool hasEntries() const {
    return head.load(std::memory_order_relaxed) < tail.load(std::memory_order_relaxed);
  }
  void watchNextPush() { limit = nullptr; }
  /// A thief holds it until it has finished with the entry and with the spawner's frame.
  SpinLock &lock() { return lock_; }

  /// For a thief, under the lock. Null if the owner came first.
  const DequeEntry *stealOldest();

  // For the owner.
  /// After a push that met the limit: grows if full, and stops watching.
  void makeRoom();
  /// After a pop that met the head. Returns whether the entry is the owner's after all.
  bool settlePop();
  /// Takes the oldest entry, which must exist, as a thief would. There must be no real thieves.
  const DequeEntry &stealFromSelf() { return *head++; }

private:
  SpinLock lock_;
  std::vector<DequeEntry> entries_;
};

} // namespace spawnsan::scheduler
