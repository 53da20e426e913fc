// Where the linker sends this library's own calls of the functions that it replaces, such as those that its
// copy of the C++ library makes. They may come in the middle of a check, and are no events of the program's.
#include "runtime/platform/libc.h"

#include <ctime>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

extern "C" {

int __wrap_pthread_once(pthread_once_t *flag, void (*initialise)()) {
  return SPAWNSAN_REAL(pthread_once)(flag, initialise);
}
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) { return SPAWNSAN_REAL(pthread_mutex_lock)(mutex); }
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) { return SPAWNSAN_REAL(pthread_mutex_unlock)(mutex); }
int __wrap_sched_yield() { return SPAWNSAN_REAL(sched_yield)(); }
int __wrap_nanosleep(const timespec *duration, timespec *left) {
  return SPAWNSAN_REAL(nanosleep)(duration, left);
}
int __wrap_clock_gettime(clockid_t clock, timespec *now) { return SPAWNSAN_REAL(clock_gettime)(clock, now); }
long __wrap_syscall(long number, long first, long second, long third, long fourth, long fifth, long sixth) {
  return SPAWNSAN_REAL(syscall)(number, first, second, third, fourth, fifth, sixth);
}
}
