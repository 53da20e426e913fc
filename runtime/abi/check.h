// The calls that the passes emit in check mode. What compiled code does inline is laid out in hot_state.h.
#pragma once

#include "runtime/abi/hot_state.h"
#include "runtime/abi/reach.h"
#include "runtime/abi/sync_region.h"

#include <atomic>

namespace spawnsan {

struct GlobalEntry {
  const void *address;
  const Variable *variable;
};

/// A spawn or a parallel loop in the user's code.
struct SpawnEntry {
  const char *file;
  const char *directory;
  std::uint32_t line;
  std::uint32_t column;
  bool ran; ///< Set by compiled code.
};

} // namespace spawnsan

#pragma GCC visibility push(default)
extern "C" {

/// The start of the thread's HotState. At first it is a bare header, whose record limit is reached.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local spawnsan::HotHeader *__spawnsan_state;

/// Called by each instrumented translation unit as it is loaded. `code` is any address in it.
void __spawnsan_register(std::uint32_t abiVersion, const void *code, const spawnsan::GlobalEntry *globals,
                         std::size_t count) noexcept;
/// Follows that, if a comment excuses one of the unit's lines.
void __spawnsan_register_comments() noexcept;
void __spawnsan_register_spawns(const spawnsan::SpawnEntry *sites, std::size_t count) noexcept;

/// Called on entry to a function when the record limit is reached. Returns the thread's state.
[[clang::preserve_most]] spawnsan::HotHeader *__spawnsan_make_room() noexcept;

// A spawn is a detach, a call to the outlined child, and its end. A join is a sync of a region with children.
void __spawnsan_detach(spawnsan::SyncRegion *region) noexcept;
void __spawnsan_child_end(spawnsan::SyncRegion *region) noexcept;
void __spawnsan_join(spawnsan::SyncRegion *region) noexcept;
// While HotHeader::divertsSpawns is set, an outlined function leaves it to one of these to call it.
void __spawnsan_divert_stage(spawnsan::SyncRegion *region, void (*body)(void *), void *arguments);
void __spawnsan_divert_child(void (*body)(void *), void *arguments);
/// A spawn under which nothing can race does no more than call this, while the flag is clear.
[[clang::preserve_most]] void __spawnsan_first_spawn() noexcept;
extern constinit bool __spawnsan_has_spawned;
/// Follows each return of setjmp, once the frame is restored.
void __spawnsan_landed() noexcept;

// The checks that are not inlined, and the slow paths of those that are.
[[clang::preserve_most]] void __spawnsan_read(const void *address, std::size_t size,
                                              spawnsan::Handle handle) noexcept;
[[clang::preserve_most]] void __spawnsan_write(const void *address, std::size_t size,
                                               spawnsan::Handle handle) noexcept;
[[clang::preserve_most]] void __spawnsan_birth(const void *address, std::size_t size) noexcept;
// What a loop accesses, 2^grain bytes at a time: see Rows.
void __spawnsan_read_range(const void *address, std::size_t size, unsigned grain,
                           spawnsan::Handle handle) noexcept;
void __spawnsan_write_range(const void *address, std::size_t size, unsigned grain,
                            spawnsan::Handle handle) noexcept;
void __spawnsan_read_rows(const void *address, std::size_t size, unsigned grain, spawnsan::Handle handle,
                          std::ptrdiff_t stride, std::size_t count) noexcept;
void __spawnsan_write_rows(const void *address, std::size_t size, unsigned grain, spawnsan::Handle handle,
                           std::ptrdiff_t stride, std::size_t count) noexcept;
/// Non-zero if a parallel loop's iterations, up to `last`, can be checked as a serial loop.
int __spawnsan_are_independent(spawnsan::Reach *reaches, std::size_t count, std::uint64_t last) noexcept;
/// The same for a chunk that starts at iteration `first` of `size`. It also meets no write of another chunk,
/// so its reads need no checks. The reaches then describe the whole loop.
int __spawnsan_are_all_independent(spawnsan::Reach *reaches, std::size_t count, std::uint64_t last,
                                   std::uint64_t first, std::uint64_t size) noexcept;
/// If `isHarmless`, nothing more is checked until the running strand ends.
void __spawnsan_skip_strand(int isHarmless) noexcept;
/// A read of such a loop has left the object that it gathers from.
void __spawnsan_strayed(const spawnsan::Reach *reaches, std::size_t count, std::uint64_t last,
                        std::uintptr_t address, std::size_t size) noexcept;

// One of these comes directly before each atomic operation and fence, and no other check crosses it. `order`
// is the source's, though `consume` may arrive as `acquire`. `size` is zero in a function that opts out of
// checking.
void __spawnsan_atomic_read(const void *address, std::size_t size, spawnsan::Handle handle,
                            std::memory_order order) noexcept;
void __spawnsan_atomic_write(const void *address, std::size_t size, spawnsan::Handle handle,
                             std::memory_order order) noexcept;
/// A read-modify-write, or a compare-and-swap with the weakest order that includes both of its own.
void __spawnsan_atomic_update(const void *address, std::size_t size, spawnsan::Handle handle,
                              std::memory_order order) noexcept;
void __spawnsan_fence(std::memory_order order) noexcept;

// Variable-length arrays and alloca. Those below a stack pointer die together.
void __spawnsan_dynamic_birth(const void *address, std::size_t size,
                              const spawnsan::Variable *variable) noexcept;
void __spawnsan_dynamic_death(const void *stackPointer, spawnsan::Handle handle) noexcept;

// An OpenMP simd loop. Other calls for OpenMP are in openmp.h, openmp_hooks.h and simd.h.
/// With zero, its iterations are parallel already, as pieces of a shared loop.
void __spawnsan_simd_begin(int hasLanes) noexcept;
void __spawnsan_simd_next() noexcept;
void __spawnsan_simd_end() noexcept;
/// Takes the address of memory that lanes or a member's iterations share, which keeps its accesses checked.
void __spawnsan_simd_shared(const void *variable) noexcept;
/// In each iteration, for a variable that a clause gives each lane a copy of.
void __spawnsan_simd_private(const void *variable, std::size_t size) noexcept;

// Around a Cilk-5 `x += spawn f()`, and around its parent's own updates.
void __spawnsan_inlet_begin(int byChild) noexcept;
void __spawnsan_inlet_end() noexcept;

// In an allocator other than malloc, such as the program's own operator new and operator delete.
void __spawnsan_pool_enter(int isPerWorker) noexcept;
void __spawnsan_pool_leave(int isPerWorker) noexcept;
void __spawnsan_pool_take(const void *block, std::size_t size) noexcept;
void __spawnsan_pool_give(const void *block, int isPerWorker) noexcept;
}
#pragma GCC visibility pop
