#include "detector/check/intercept/initialisers.h"

#include "detector/check/checker.h"

#include <pthread.h>
#include <threads.h>

namespace spawnsan {
namespace {

/// How many running initialisers began in parallel code. They are the innermost ones.
constinit unsigned uncheckedDepth = 0;

/// A destructor, since an exception may leave std::call_once.
struct Initialising {
  Initialising() {
    if (activeChecker) beginInitialiser();
  }
  ~Initialising() {
    if (activeChecker) endInitialiser();
  }
};

} // namespace

void beginInitialiser() {
  if (activeChecker->detector.isIdle()) return;
  ++uncheckedDepth;
  activeChecker->detector.disableChecking();
}

void endInitialiser() {
  if (uncheckedDepth == 0) return;
  --uncheckedDepth;
  activeChecker->detector.enableChecking();
}

} // namespace spawnsan

SPAWNSAN_EXPORT int pthread_once(pthread_once_t *flag, void (*initialise)()) {
  const spawnsan::Initialising scope;
  return SPAWNSAN_REAL(pthread_once)(flag, initialise);
}

SPAWNSAN_EXPORT void call_once(once_flag *flag, void (*initialise)()) {
  const spawnsan::Initialising scope;
  SPAWNSAN_REAL(call_once)(flag, initialise);
}
