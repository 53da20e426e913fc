// The parts of glibc's and libstdc++'s threads that their C++ headers do not declare.
#pragma once

#include "runtime/platform/libc.h"

#include <pthread.h>

extern "C" {
void __pthread_register_cancel(__pthread_unwind_buf_t *buffer);
void __pthread_unregister_cancel(__pthread_unwind_buf_t *buffer);
}

namespace spawnsan::platform {

/// Calls `body`, and returns early if that calls pthread_exit, which unwinds as far as the innermost buffer.
void callUntilThreadExit(auto body) {
  __pthread_unwind_buf_t buffer;
  if (__sigsetjmp_cancel(buffer.__cancel_jmp_buf, 0) == 0) {
    __pthread_register_cancel(&buffer);
    body();
  }
  __pthread_unregister_cancel(&buffer);
}

/// Those of the running thread.
inline void destroyThreadLocals() { reinterpret_cast<void (*)()>(realDefinition("__call_tls_dtors"))(); }

/// What a thread that libstdc++ starts with this argument calls: the third entry of its virtual table.
inline const void *bodyOfStandardThread(const void *state) {
  return (*static_cast<const void *const *const *>(state))[2];
}

/// The start of a pthread_barrier_t.
struct Barrier {
  unsigned in, currentRound, count;
  int isShared;
};

} // namespace spawnsan::platform
