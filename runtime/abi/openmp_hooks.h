// What the passes add to OpenMP code, for what libomp is never told. runtime/openmp defines these.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

/// Before a region whose members do nothing but meet one `single` or `master` block.
void __spawnsan_openmp_one_block(int isSingle) noexcept;

/// At the end of each iteration of a loop that a team or its tasks share.
void __spawnsan_openmp_iteration() noexcept;
/// In place of those calls, before a chunk whose iterations are independent. Zero if they are still needed.
int __spawnsan_openmp_merge_iterations() noexcept;
/// The number of the running chunk's first iteration.
std::uint64_t __spawnsan_openmp_chunk_start() noexcept;
/// How many iterations its loop has. Zero if anything else may be parallel to it.
std::uint64_t __spawnsan_openmp_lone_loop_size() noexcept;
/// Before such a loop that is also a simd loop. Non-zero if its iterations are parallel only as vector lanes.
int __spawnsan_openmp_needs_lanes() noexcept;
/// Around the code that stores the final values of `lastprivate` and `linear` variables.
void __spawnsan_openmp_results_begin() noexcept;
void __spawnsan_openmp_results_end() noexcept;

/// Before the end of a static loop. Non-zero if the caller must begin it again, for another chunk.
int __spawnsan_openmp_has_more() noexcept;

/// At a construct that its source gives one thread. No larger input would have more to check there, so it
/// counts as a spawn. The mode defines this.
void __spawnsan_openmp_in_series() noexcept;

/// Before a loop whose iterations the passes could not find.
void __spawnsan_openmp_unchecked(const char *what) noexcept;
/// Before a call into libomp that depends on its own teams.
void __spawnsan_openmp_unsupported(const char *what) noexcept;
}
#pragma GCC visibility pop
