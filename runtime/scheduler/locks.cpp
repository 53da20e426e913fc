// Cilk-5's locks, and those that make `x += spawn f()` atomic.
#include "runtime/abi/parallel.h"
#include "runtime/include/spawnsan/cilk5.h"
#include "runtime/scheduler/spin_lock.h"

#include <array>

using namespace spawnsan::scheduler;

namespace {

SpinLock &lockFor(const void *target) {
  struct alignas(64) Line : SpinLock {};
  constexpr int kBits = 10;
  static constinit std::array<Line, 1 << kBits> lines;
  return lines[(reinterpret_cast<std::uintptr_t>(target) * 0x9E3779B97F4A7C15) >> (64 - kBits)];
}

} // namespace

void __spawnsan_lock_update(const void *target) noexcept { lockFor(target).lock(); }
void __spawnsan_unlock_update(const void *target) noexcept { lockFor(target).unlock(); }

void Cilk_lock_init(Cilk_lockvar lock) { lock->__taken = 0; }
void Cilk_lock(Cilk_lockvar lock) { acquireWord(lock->__taken); }
void Cilk_unlock(Cilk_lockvar lock) { releaseWord(lock->__taken); }
