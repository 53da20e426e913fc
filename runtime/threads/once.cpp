#include "runtime/threads/once.h"

#include "runtime/platform/glibc_objects.h"
#include "runtime/platform/libc.h"
#include "runtime/strands/polling.h"

#include <threads.h>

namespace spawnsan::threads {

void beforeGuard(const void *guard) {
  if (strands::isScheduled()) strands::reach(strands::Step::Take, guard);
}

void afterGuard(const void *guard) { strands::host::acquired(guard); }

void beforeGuardEnds(const void *guard) {
  if (!strands::isScheduled()) return;
  strands::reach(strands::Step::Give, guard);
  strands::host::released(guard);
}

namespace {

/// A destructor, since an exception may leave std::call_once.
struct Initialising {
  pthread_once_t *flag;

  ~Initialising() {
    beforeGuardEnds(flag);
    strands::wake(flag);
  }
};

int runOnce(pthread_once_t *flag, void (*initialise)()) {
  if (!strands::isScheduled()) return SPAWNSAN_REAL(pthread_once)(flag, initialise);
  if (!platform::isDone(*flag)) beforeGuard(flag);
  strands::waitUntil({.key = flag, .what = "an initialiser", .isOpen = true},
                     [&] { return !platform::isInProgress(*flag); });
  afterGuard(flag);
  if (platform::isDone(*flag)) return 0;
  // The hand-over must come before the C library sets the flag.
  static constinit thread_local void (*pending)() = nullptr;
  static constinit thread_local pthread_once_t *pendingFlag = nullptr;
  pending = initialise;
  pendingFlag = flag;
  return SPAWNSAN_REAL(pthread_once)(flag, [] {
    const Initialising scope{pendingFlag};
    pending();
  });
}

} // namespace
} // namespace spawnsan::threads

SPAWNSAN_EXPORT int pthread_once(pthread_once_t *flag, void (*initialise)()) {
  return spawnsan::threads::runOnce(flag, initialise);
}

SPAWNSAN_EXPORT void call_once(once_flag *flag, void (*initialise)()) {
  spawnsan::threads::runOnce(&flag->__data, initialise);
}
