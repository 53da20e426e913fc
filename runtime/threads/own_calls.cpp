// Where the linker sends this library's own calls of the functions that it replaces, such as those that its
// copy of the C++ library makes. They may come in the middle of a check, and are no events of the program's.
#include "runtime/platform/libc.h"

#include <ctime>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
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
ssize_t __wrap_read(int file, void *to, std::size_t size) { return SPAWNSAN_REAL(read)(file, to, size); }
ssize_t __wrap_recvmsg(int file, msghdr *message, int flags) {
  return SPAWNSAN_REAL(recvmsg)(file, message, flags);
}
ssize_t __wrap_write(int file, const void *from, std::size_t size) {
  return SPAWNSAN_REAL(write)(file, from, size);
}
ssize_t __wrap_writev(int file, const iovec *parts, int count) {
  return SPAWNSAN_REAL(writev)(file, parts, count);
}
int __wrap_poll(pollfd *files, nfds_t count, int milliseconds) {
  return SPAWNSAN_REAL(poll)(files, count, milliseconds);
}
pid_t __wrap_waitpid(pid_t process, int *status, int options) {
  return SPAWNSAN_REAL(waitpid)(process, status, options);
}
long __wrap_syscall(long number, long first, long second, long third, long fourth, long fifth, long sixth) {
  return SPAWNSAN_REAL(syscall)(number, first, second, third, fourth, fifth, sixth);
}
}
