// What the passes add for the scheduler of strands, in check and profile modes. runtime/strands defines
// these.
#pragma once

#pragma GCC visibility push(default)
extern "C" {

/// Set on entry to a function that uses a thread-local variable, or asks which thread it is on.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local bool __spawnsan_worker_is_distinct;

/// Before a read that another strand may have to change, unless a check of an atomic comes there anyway.
void __spawnsan_poll() noexcept;
}
#pragma GCC visibility pop
