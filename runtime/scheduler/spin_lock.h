// A lock that belongs to no thread, since a strand may change threads while it holds one.
#pragma once

#include "runtime/platform/x86_64.h"

#include <atomic>
#include <sched.h>

namespace spawnsan::scheduler {

inline void acquireWord(int &word) {
  constexpr int kSpinsBeforeYielding = 200;
  const std::atomic_ref taken(word);
  while (taken.exchange(1, std::memory_order_acquire)) {
    for (int spins = 0; taken.load(std::memory_order_relaxed);) {
      if (spins == kSpinsBeforeYielding) {
        sched_yield();
      } else {
        ++spins;
        relaxProcessor();
      }
    }
  }
}

inline void releaseWord(int &word) { std::atomic_ref(word).store(0, std::memory_order_release); }

class SpinLock {
public:
  void lock() { acquireWord(taken_); }
  void unlock() { releaseWord(taken_); }
  // NOLINTNEXTLINE(readability-identifier-naming): std::unique_lock calls it.
  bool try_lock() { return !std::atomic_ref(taken_).exchange(1, std::memory_order_acquire); }

private:
  int taken_ = 0;
};

} // namespace spawnsan::scheduler
