// What the passes add to OpenMP code, for what libomp is never told. runtime/openmp defines these.
#pragma once

#pragma GCC visibility push(default)
extern "C" {

/// At the end of each iteration of a loop that a team or its tasks share.
void __spawnsan_openmp_iteration() noexcept;
/// Before such a loop that is also a simd loop.
void __spawnsan_openmp_shared_simd() noexcept;

/// Before the end of a static loop. Non-zero if the caller must begin it again, for another chunk.
int __spawnsan_openmp_has_more() noexcept;

/// Before a loop whose iterations the passes could not find.
void __spawnsan_openmp_unchecked(const char *what) noexcept;
/// Before a call into libomp that depends on its own teams.
void __spawnsan_openmp_unsupported(const char *what) noexcept;
}
#pragma GCC visibility pop
