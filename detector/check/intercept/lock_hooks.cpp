// The locks that runtime/threads does not have: those of streams, and Cilk-5's.
#include "detector/check/checker.h"
#include "detector/check/intercept/library_effects.h"
#include "runtime/abi/check.h"
#include "runtime/include/spawnsan/cilk5.h"
#include "runtime/platform/libc.h"
#include "runtime/strands/polling.h"

#include <cstdio>
#include <map>

using namespace spawnsan;
using strands::LockKind;

namespace {

struct StreamLock {
  const strands::Worker *owner = nullptr;
  unsigned count = 0;
};

/// The C library would block the one thread that runs all strands, at any use of a stream that a suspended
/// strand has locked. So strands only keep each other out of flockfile().
StreamLock &streamLockOf(const FILE *stream) {
  static auto *const kLocks = new std::map<const FILE *, StreamLock>;
  return (*kLocks)[stream];
}

bool tryStream(FILE *stream) {
  StreamLock &lock = streamLockOf(stream);
  const strands::Worker *worker = strands::currentFiber().worker;
  if (lock.count != 0 && lock.owner != worker) return false;
  lock = {worker, lock.count + 1};
  strands::host::locked(lockOf(stream), LockKind::Exclusive);
  return true;
}

void approach(const void *lock) {
  if (strands::isScheduled()) strands::approach(lock);
}

void release(const void *lock) {
  if (strands::isScheduled()) strands::reach(strands::Step::Give, lock);
  strands::host::unlocked(lock, LockKind::Exclusive, /*isTiedToThread=*/false);
  strands::wake(lock);
}

} // namespace

SPAWNSAN_EXPORT void flockfile(FILE *stream) noexcept {
  if (!activeChecker) return SPAWNSAN_REAL(flockfile)(stream);
  approach(lockOf(stream));
  strands::waitUntil({.key = lockOf(stream), .what = "a stream's lock"}, [&] { return tryStream(stream); });
}

SPAWNSAN_EXPORT int ftrylockfile(FILE *stream) noexcept {
  if (!activeChecker) return SPAWNSAN_REAL(ftrylockfile)(stream);
  approach(lockOf(stream));
  return tryStream(stream) ? 0 : -1;
}

SPAWNSAN_EXPORT void funlockfile(FILE *stream) noexcept {
  if (!activeChecker || streamLockOf(stream).count == 0) return SPAWNSAN_REAL(funlockfile)(stream);
  release(lockOf(stream));
  --streamLockOf(stream).count;
}

void Cilk_lock_init(Cilk_lockvar lock) { lock->__taken = 0; }

void Cilk_lock(Cilk_lockvar lock) {
  if (!activeChecker) return;
  approach(lock);
  strands::waitUntil({.key = lock, .what = "a lock"}, [&] { return lock->__taken == 0; });
  lock->__taken = 1;
  strands::host::locked(lock, LockKind::Exclusive);
}

void Cilk_unlock(Cilk_lockvar lock) {
  if (activeChecker) release(lock);
  lock->__taken = 0;
}

void __spawnsan_inlet_begin(int byChild) noexcept {
  if (Checker *checker = activeChecker) checker->detector.acquire(kInletLock, /*shared=*/byChild == 0);
}

void __spawnsan_inlet_end() noexcept {
  if (Checker *checker = activeChecker) checker->detector.release(kInletLock);
}
