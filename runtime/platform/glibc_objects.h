// What glibc keeps in its objects for synchronisation, and has no function to tell.
#pragma once

#include <ctime>
#include <pthread.h>

namespace spawnsan::platform {

/// Whether only the thread that took the mutex can release it.
inline bool checksOwner(const pthread_mutex_t &mutex) {
  constexpr int kTypeBits = 3;
  constexpr int kRobustOrPriorityBits = 16 | 32 | 64;
  const int type = mutex.__data.__kind & kTypeBits;
  return type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK ||
         (mutex.__data.__kind & kRobustOrPriorityBits) != 0;
}

/// Whether taking the mutex again fails at once if the running thread holds it.
inline bool refusesOwner(const pthread_mutex_t &mutex) {
  return (mutex.__data.__kind & 3) == PTHREAD_MUTEX_ERRORCHECK;
}

/// glibc tells a writer's unlock from a reader's by the thread that makes it.
inline bool isWriteLocked(const pthread_rwlock_t &lock) { return lock.__data.__cur_writer != 0; }

inline clockid_t clockOf(const pthread_cond_t &condition) {
  constexpr unsigned kMonotonicBit = 2;
  return (condition.__data.__wrefs & kMonotonicBit) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

inline bool isProcessShared(const pthread_cond_t &condition) { return (condition.__data.__wrefs & 1) != 0; }

inline bool isInProgress(const volatile pthread_once_t &flag) { return (flag & 1) != 0; }
inline bool isDone(const volatile pthread_once_t &flag) { return (flag & 2) != 0; }

} // namespace spawnsan::platform
