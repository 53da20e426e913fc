// Tells the detector which locks the running strand holds. std::mutex and its kin are built on these.
#include "detector/check/checker.h"
#include "detector/check/intercept/library_effects.h"
#include "detector/process/loaded_files.h"

#include <pthread.h>
#include <threads.h>

#include "runtime/include/spawnsan/cilk5.h"

using namespace spawnsan;

namespace {

enum class Sharing : bool { Exclusive, Shared };

/// Each worker takes its own copy of such a lock, and so keeps nobody out. The list is made once, for speed.
bool isThreadLocal(const volatile void *lock) {
  static const auto *const kSegments = new auto(threadLocalSegments());
  return std::ranges::any_of(*kSegments, [&](auto segment) { return contains(segment, addressOf(lock)); });
}

/// `status` is the real function's, and zero for success.
int acquired(int status, const volatile void *lock, Sharing sharing = Sharing::Exclusive) {
  if (Checker *checker = activeChecker; checker && status == 0 && !isThreadLocal(lock))
    checker->detector.acquire(checker->detector.lockAt(addressOf(lock)), sharing == Sharing::Shared);
  return status;
}

int released(int status, const volatile void *lock) {
  if (Checker *checker = activeChecker; checker && status == 0 && !isThreadLocal(lock))
    checker->detector.release(checker->detector.lockAt(addressOf(lock)));
  return status;
}

} // namespace

static_assert(thrd_success == 0);

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the arguments are types and lists
#define ACQUIRES(function, Lock, sharing, exceptions)                                                        \
  SPAWNSAN_EXPORT int function(Lock *lock) exceptions {                                                      \
    return acquired(SPAWNSAN_REAL(function)(lock), lock, sharing);                                           \
  }
#define ACQUIRES_BY(function, Lock, sharing, exceptions)                                                     \
  SPAWNSAN_EXPORT int function(Lock *lock, const timespec *deadline) exceptions {                            \
    return acquired(SPAWNSAN_REAL(function)(lock, deadline), lock, sharing);                                 \
  }
#define ACQUIRES_BY_CLOCK(function, Lock, sharing)                                                           \
  SPAWNSAN_EXPORT int function(Lock *lock, clockid_t clock, const timespec *deadline) noexcept {             \
    return acquired(SPAWNSAN_REAL(function)(lock, clock, deadline), lock, sharing);                          \
  }
#define RELEASES(function, Lock, exceptions)                                                                 \
  SPAWNSAN_EXPORT int function(Lock *lock) exceptions {                                                      \
    return released(SPAWNSAN_REAL(function)(lock), lock);                                                    \
  }

ACQUIRES(pthread_mutex_lock, pthread_mutex_t, Sharing::Exclusive, noexcept)
ACQUIRES(pthread_mutex_trylock, pthread_mutex_t, Sharing::Exclusive, noexcept)
ACQUIRES_BY(pthread_mutex_timedlock, pthread_mutex_t, Sharing::Exclusive, noexcept)
ACQUIRES_BY_CLOCK(pthread_mutex_clocklock, pthread_mutex_t, Sharing::Exclusive)
RELEASES(pthread_mutex_unlock, pthread_mutex_t, noexcept)

ACQUIRES(pthread_rwlock_rdlock, pthread_rwlock_t, Sharing::Shared, noexcept)
ACQUIRES(pthread_rwlock_tryrdlock, pthread_rwlock_t, Sharing::Shared, noexcept)
ACQUIRES_BY(pthread_rwlock_timedrdlock, pthread_rwlock_t, Sharing::Shared, noexcept)
ACQUIRES_BY_CLOCK(pthread_rwlock_clockrdlock, pthread_rwlock_t, Sharing::Shared)
ACQUIRES(pthread_rwlock_wrlock, pthread_rwlock_t, Sharing::Exclusive, noexcept)
ACQUIRES(pthread_rwlock_trywrlock, pthread_rwlock_t, Sharing::Exclusive, noexcept)
ACQUIRES_BY(pthread_rwlock_timedwrlock, pthread_rwlock_t, Sharing::Exclusive, noexcept)
ACQUIRES_BY_CLOCK(pthread_rwlock_clockwrlock, pthread_rwlock_t, Sharing::Exclusive)
RELEASES(pthread_rwlock_unlock, pthread_rwlock_t, noexcept)

ACQUIRES(pthread_spin_lock, pthread_spinlock_t, Sharing::Exclusive, noexcept)
ACQUIRES(pthread_spin_trylock, pthread_spinlock_t, Sharing::Exclusive, noexcept)
RELEASES(pthread_spin_unlock, pthread_spinlock_t, noexcept)

ACQUIRES(mtx_lock, mtx_t, Sharing::Exclusive, noexcept(false))
ACQUIRES(mtx_trylock, mtx_t, Sharing::Exclusive, noexcept(false))
ACQUIRES_BY(mtx_timedlock, mtx_t, Sharing::Exclusive, noexcept(false))
RELEASES(mtx_unlock, mtx_t, noexcept(false))
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

SPAWNSAN_EXPORT void flockfile(FILE *stream) noexcept {
  SPAWNSAN_REAL(flockfile)(stream);
  acquired(0, lockOf(stream));
}

SPAWNSAN_EXPORT int ftrylockfile(FILE *stream) noexcept {
  return acquired(SPAWNSAN_REAL(ftrylockfile)(stream), lockOf(stream));
}

SPAWNSAN_EXPORT void funlockfile(FILE *stream) noexcept {
  SPAWNSAN_REAL(funlockfile)(stream);
  released(0, lockOf(stream));
}

void Cilk_lock_init(Cilk_lockvar lock) { lock->__taken = 0; }
void Cilk_lock(Cilk_lockvar lock) { acquired(0, lock); }
void Cilk_unlock(Cilk_lockvar lock) { released(0, lock); }

void __spawnsan_inlet_begin(int byChild) noexcept {
  if (Checker *checker = activeChecker) checker->detector.acquire(kInletLock, /*shared=*/byChild == 0);
}

void __spawnsan_inlet_end() noexcept {
  if (Checker *checker = activeChecker) checker->detector.release(kInletLock);
}
