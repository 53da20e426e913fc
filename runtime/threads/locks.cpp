// The C library's locks, on which std::mutex and its kin are built. The real locks stay in use, since threads
// that are not scheduled here may share them. But a strand only tries one, and lets others run while it
// waits.
#include "runtime/threads/locks.h"

#include "runtime/platform/glibc_objects.h"
#include "runtime/platform/libc.h"
#include "runtime/strands/polling.h"
#include "runtime/threads/deadlines.h"

#include <cerrno>
#include <threads.h>

using namespace spawnsan;
using namespace spawnsan::threads;
using strands::LockKind;

namespace {

/// `status` is the real function's, and zero for success.
int took(int status, const volatile void *lock, LockKind kind) {
  if (status == 0 || status == EOWNERDEAD) strands::host::locked(lock, kind);
  return status;
}

template <class Lock> int tryToTake(Lock *lock, int (*attempt)(Lock *), LockKind kind = LockKind::Exclusive) {
  if (strands::isScheduled()) strands::approach(lock);
  return took(attempt(lock), lock, kind);
}

template <class Lock>
int take(Lock *lock, int (*attempt)(Lock *), auto waitAlone, LockKind kind, clockid_t clock = CLOCK_REALTIME,
         const timespec *time = nullptr) {
  if (!strands::isScheduled()) return took(waitAlone(), lock, kind);
  strands::approach(lock);
  int status = 0;
  const bool hasEnded =
      strands::waitUntil({.key = lock, .what = "a lock", .deadline = deadlineAt(clock, time), .isOpen = true},
                         [&] { return (status = attempt(lock)) != EBUSY; });
  return hasEnded ? took(status, lock, kind) : ETIMEDOUT;
}

template <class Lock> int give(Lock *lock, int (*release)(Lock *), bool isTiedToThread) {
  const bool isScheduled = strands::isScheduled();
  if (isScheduled) strands::reach(strands::Step::Give, lock);
  const int status = release(lock);
  if (status == 0) strands::host::unlocked(lock, LockKind::Exclusive, isTiedToThread);
  if (isScheduled) strands::wake(lock);
  return status;
}

/// A plain attempt would not tell the owner of an error-checking mutex that it holds it.
int attemptMutex(pthread_mutex_t *mutex) {
  if (!platform::refusesOwner(*mutex)) return SPAWNSAN_REAL(pthread_mutex_trylock)(mutex);
  constexpr timespec kLongAgo{.tv_sec = -1, .tv_nsec = 0};
  const int status = SPAWNSAN_REAL(pthread_mutex_timedlock)(mutex, &kLongAgo);
  return status == ETIMEDOUT ? EBUSY : status;
}

int attemptRead(pthread_rwlock_t *lock) { return SPAWNSAN_REAL(pthread_rwlock_tryrdlock)(lock); }
int attemptWrite(pthread_rwlock_t *lock) { return SPAWNSAN_REAL(pthread_rwlock_trywrlock)(lock); }
int attemptSpin(pthread_spinlock_t *lock) { return SPAWNSAN_REAL(pthread_spin_trylock)(lock); }

pthread_mutex_t *mutexOf(mtx_t *mutex) { return reinterpret_cast<pthread_mutex_t *>(mutex); }

} // namespace

int threads::lockMutex(pthread_mutex_t *mutex) {
  return take(
      mutex, attemptMutex, [&] { return SPAWNSAN_REAL(pthread_mutex_lock)(mutex); }, LockKind::Exclusive);
}

int threads::unlockMutex(pthread_mutex_t *mutex) {
  return give<pthread_mutex_t>(mutex, SPAWNSAN_REAL(pthread_mutex_unlock), platform::checksOwner(*mutex));
}

int threads::asC11Result(int status) {
  switch (status) {
  case 0:
    return thrd_success;
  case EBUSY:
    return thrd_busy;
  case ETIMEDOUT:
    return thrd_timedout;
  default:
    return thrd_error;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names
#define WAITS(function, Lock, attempt, kind)                                                                 \
  SPAWNSAN_EXPORT int function(Lock *lock) noexcept {                                                        \
    return take(lock, attempt, [&] { return SPAWNSAN_REAL(function)(lock); }, kind);                         \
  }
#define WAITS_UNTIL(prefix, suffix, Lock, attempt, kind)                                                     \
  SPAWNSAN_EXPORT int prefix##timed##suffix(Lock *lock, const timespec *time) noexcept {                     \
    return prefix##clock##suffix(lock, CLOCK_REALTIME, time);                                                \
  }                                                                                                          \
  SPAWNSAN_EXPORT int prefix##clock##suffix(Lock *lock, clockid_t clock, const timespec *time) noexcept {    \
    const auto waitAlone = [&] { return SPAWNSAN_REAL(prefix##clock##suffix)(lock, clock, time); };          \
    return take(lock, attempt, waitAlone, kind, clock, time);                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

SPAWNSAN_EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex) noexcept { return lockMutex(mutex); }
WAITS_UNTIL(pthread_mutex_, lock, pthread_mutex_t, attemptMutex, LockKind::Exclusive)
SPAWNSAN_EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex) noexcept {
  return tryToTake<pthread_mutex_t>(mutex, SPAWNSAN_REAL(pthread_mutex_trylock));
}
SPAWNSAN_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex) noexcept { return unlockMutex(mutex); }

WAITS(pthread_rwlock_rdlock, pthread_rwlock_t, attemptRead, LockKind::Shared)
WAITS(pthread_rwlock_wrlock, pthread_rwlock_t, attemptWrite, LockKind::Exclusive)
WAITS_UNTIL(pthread_rwlock_, rdlock, pthread_rwlock_t, attemptRead, LockKind::Shared)
WAITS_UNTIL(pthread_rwlock_, wrlock, pthread_rwlock_t, attemptWrite, LockKind::Exclusive)
SPAWNSAN_EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) noexcept {
  return tryToTake(lock, attemptRead, LockKind::Shared);
}
SPAWNSAN_EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) noexcept {
  return tryToTake(lock, attemptWrite);
}
SPAWNSAN_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock) noexcept {
  return give<pthread_rwlock_t>(lock, SPAWNSAN_REAL(pthread_rwlock_unlock), platform::isWriteLocked(*lock));
}

WAITS(pthread_spin_lock, pthread_spinlock_t, attemptSpin, LockKind::Exclusive)
SPAWNSAN_EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock) noexcept {
  return tryToTake(lock, attemptSpin);
}
SPAWNSAN_EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock) noexcept {
  return give<pthread_spinlock_t>(lock, SPAWNSAN_REAL(pthread_spin_unlock), /*isTiedToThread=*/false);
}

SPAWNSAN_EXPORT int mtx_lock(mtx_t *mutex) { return asC11Result(lockMutex(mutexOf(mutex))); }
SPAWNSAN_EXPORT int mtx_trylock(mtx_t *mutex) { return asC11Result(pthread_mutex_trylock(mutexOf(mutex))); }
SPAWNSAN_EXPORT int mtx_timedlock(mtx_t *mutex, const timespec *time) {
  return asC11Result(pthread_mutex_timedlock(mutexOf(mutex), time));
}
SPAWNSAN_EXPORT int mtx_unlock(mtx_t *mutex) { return asC11Result(unlockMutex(mutexOf(mutex))); }
