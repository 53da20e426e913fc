// OpenMP's allocators, whose pools in libomp would reuse memory unseen. All memory spaces are the heap.
#include "runtime/openmp/team.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <malloc.h>

using namespace spawnsan::openmp;

namespace {

struct Trait {
  enum Key : std::int32_t { Alignment = 2, PoolSize = 4, Fallback, FallbackAllocator }; ///< As in omp.h.

  Key key;
  std::uintptr_t value;
};

/// One that the program has made.
struct Allocator {
  enum Fallback : std::uint8_t { DefaultMemory = 11, Null, Abort, Other }; ///< As in omp.h.

  std::size_t alignment = 1;
  std::size_t room = SIZE_MAX;
  std::uintptr_t fallback = DefaultMemory;
  AllocatorHandle other = 0;
};

/// Null for a predefined one.
Allocator *allocatorOf(AllocatorHandle handle) {
  constexpr AllocatorHandle kMostPredefined = 1024;
  if (handle == 0) handle = currentTask().settings.allocator;
  return handle > kMostPredefined ? std::bit_cast<Allocator *>(handle) : nullptr;
}

/// The blocks that count against a pool, with their sizes.
std::map<const void *, std::pair<Allocator *, std::size_t>> &pooled() {
  static auto *const kBlocks = new std::map<const void *, std::pair<Allocator *, std::size_t>>;
  return *kBlocks;
}

void *allocate(std::size_t alignment, std::size_t size, Allocator *from) {
  if (!from) return host::allocate(size, std::max(alignment, alignof(std::max_align_t)));
  alignment = std::max(alignment, from->alignment);
  if (size <= from->room) {
    void *block = allocate(alignment, size, nullptr);
    if (!block || from->room == SIZE_MAX) return block;
    from->room -= size;
    pooled()[block] = {from, size};
    return block;
  }
  if (from->fallback == Allocator::Null) return nullptr;
  if (from->fallback == Allocator::Abort) std::abort();
  return allocate(alignment, size, from->fallback == Allocator::Other ? allocatorOf(from->other) : nullptr);
}

void deallocate(void *block) {
  if (const auto entry = pooled().extract(block)) entry.mapped().first->room += entry.mapped().second;
  host::deallocate(block);
}

} // namespace

SPAWNSAN_ENTRY Allocator *__spawnsan_omp_init_allocator(std::uintptr_t /*space*/, int count,
                                                        const Trait *traits) {
  auto *made = new Allocator;
  for (const auto &[key, value] : std::span(traits, count)) {
    if (value == UINTPTR_MAX) continue; // omp_atv_default
    if (key == Trait::Alignment) made->alignment = value;
    if (key == Trait::PoolSize) made->room = value;
    if (key == Trait::Fallback) made->fallback = value;
    if (key == Trait::FallbackAllocator) made->other = value;
  }
  return made;
}

SPAWNSAN_ENTRY void __spawnsan_omp_destroy_allocator(AllocatorHandle handle) {
  Allocator *made = handle != 0 ? allocatorOf(handle) : nullptr;
  std::erase_if(pooled(), [&](const auto &entry) { return entry.second.first == made; });
  delete made;
}

SPAWNSAN_ENTRY Allocator *__spawnsan_kmpc_init_allocator(ThreadId, std::uintptr_t space, int count,
                                                         const Trait *traits) {
  return __spawnsan_omp_init_allocator(space, count, traits);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_destroy_allocator(ThreadId, AllocatorHandle handle) {
  __spawnsan_omp_destroy_allocator(handle);
}

SPAWNSAN_ENTRY AllocatorHandle __spawnsan_omp_get_default_allocator() {
  return currentTask().settings.allocator;
}
SPAWNSAN_ENTRY void __spawnsan_omp_set_default_allocator(AllocatorHandle handle) {
  currentTask().settings.allocator = handle != 0 ? handle : Settings().allocator;
}

SPAWNSAN_ENTRY void *__spawnsan_omp_aligned_alloc(std::size_t alignment, std::size_t size,
                                                  AllocatorHandle allocator) {
  return size != 0 ? allocate(alignment, size, allocatorOf(allocator)) : nullptr;
}

SPAWNSAN_ENTRY void *__spawnsan_omp_alloc(std::size_t size, AllocatorHandle allocator) {
  return __spawnsan_omp_aligned_alloc(1, size, allocator);
}

SPAWNSAN_ENTRY void *__spawnsan_omp_aligned_calloc(std::size_t alignment, std::size_t count, std::size_t size,
                                                   AllocatorHandle allocator) {
  if (__builtin_mul_overflow(count, size, &size)) return nullptr;
  void *block = __spawnsan_omp_aligned_alloc(alignment, size, allocator);
  return block ? std::memset(block, 0, size) : nullptr;
}

SPAWNSAN_ENTRY void *__spawnsan_omp_calloc(std::size_t count, std::size_t size, AllocatorHandle allocator) {
  return __spawnsan_omp_aligned_calloc(1, count, size, allocator);
}

SPAWNSAN_ENTRY void __spawnsan_omp_free(void *block, AllocatorHandle) { deallocate(block); }

SPAWNSAN_ENTRY void *__spawnsan_omp_realloc(void *block, std::size_t size, AllocatorHandle allocator,
                                            AllocatorHandle) {
  void *moved = __spawnsan_omp_alloc(size, allocator);
  if (moved && block) std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
  if (moved || size == 0) deallocate(block);
  return moved;
}

SPAWNSAN_ENTRY void *__spawnsan_kmpc_alloc(ThreadId, std::size_t size, AllocatorHandle allocator) {
  return __spawnsan_omp_alloc(size, allocator);
}

SPAWNSAN_ENTRY void *__spawnsan_kmpc_aligned_alloc(ThreadId, std::size_t alignment, std::size_t size,
                                                   AllocatorHandle allocator) {
  return __spawnsan_omp_aligned_alloc(alignment, size, allocator);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_free(ThreadId, void *block, AllocatorHandle) { deallocate(block); }

// The host is the only device.

SPAWNSAN_ENTRY void *__spawnsan_omp_target_alloc(std::size_t size, int) {
  return size != 0 ? allocate(1, size, nullptr) : nullptr;
}
SPAWNSAN_ENTRY void __spawnsan_omp_target_free(void *block, int) { deallocate(block); }
SPAWNSAN_ENTRY int __spawnsan_omp_target_is_present(const void *, int) { return 1; }
