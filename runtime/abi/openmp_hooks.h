// What the passes add to OpenMP code, for what libomp is never told. runtime/openmp defines these.
#pragma once

#pragma GCC visibility push(default)
extern "C" {

/// At the end of each iteration of a loop that a team or its tasks share.
void __spawnsan_openmp_iteration() noexcept;
/// Before such a loop that is also a simd loop.
void __spawnsan_openmp_shared_simd() noexcept;

// Stand for omp_get_thread_num, where its result goes only into a message, or into a thread-local variable.
int __spawnsan_openmp_thread_num_to_print() noexcept;
int __spawnsan_openmp_thread_num_to_keep() noexcept;

/// Before an atomic or volatile load.
void __spawnsan_openmp_poll() noexcept;
/// Before a loop that does nothing but wait.
void __spawnsan_openmp_begin_wait(int isSynchronised) noexcept;
/// Before such a loop goes round again.
void __spawnsan_openmp_keep_waiting() noexcept;
/// At the top of a loop that may be waiting, though it does other things too.
void __spawnsan_openmp_may_wait() noexcept;
/// At the top of a loop that others can end, or whose work they can take.
void __spawnsan_openmp_take_turns() noexcept;
/// The same for one that sleeps.
void __spawnsan_openmp_doze() noexcept;
/// The same for one that only a race could let others end.
void __spawnsan_openmp_go_round() noexcept;

/// Before a loop whose iterations the passes could not find.
void __spawnsan_openmp_unchecked(const char *what) noexcept;
/// Before a call into libomp that depends on its own teams.
void __spawnsan_openmp_unsupported(const char *what) noexcept;
}
#pragma GCC visibility pop
