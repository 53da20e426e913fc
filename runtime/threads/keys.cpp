#include "runtime/threads/keys.h"

#include "runtime/platform/glibc_threads.h"
#include "runtime/platform/libc.h"
#include "runtime/threads/locks.h"

#include <array>
#include <atomic>
#include <climits>
#include <threads.h>
#include <utility>

using namespace spawnsan;

namespace {

using Destructor = void (*)(void *);

/// A key that has been deleted has no value any more, so its entry can stay.
constinit std::array<std::atomic<Destructor>, PTHREAD_KEYS_MAX> destructors{};

} // namespace

void threads::destroyThreadsData() {
  platform::destroyThreadLocals();
  bool hasRun = true;
  for (unsigned round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && std::exchange(hasRun, false); ++round) {
    for (pthread_key_t key = 0; key < destructors.size(); ++key) {
      const Destructor destructor = destructors[key];
      void *value = destructor ? SPAWNSAN_REAL(pthread_getspecific)(key) : nullptr;
      if (!value) continue;
      pthread_setspecific(key, nullptr);
      destructor(value);
      hasRun = true;
    }
  }
  // The real thread must find nothing to destroy.
  for (pthread_key_t key = 0; hasRun && key < destructors.size(); ++key)
    if (destructors[key]) pthread_setspecific(key, nullptr);
}

SPAWNSAN_EXPORT int pthread_key_create(pthread_key_t *key, Destructor destructor) noexcept {
  const int status = SPAWNSAN_REAL(pthread_key_create)(key, destructor);
  if (status == 0) destructors[*key] = destructor;
  return status;
}

SPAWNSAN_EXPORT int tss_create(tss_t *key, tss_dtor_t destructor) {
  return threads::asC11Result(pthread_key_create(key, destructor));
}
