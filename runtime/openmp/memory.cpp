// OpenMP's allocators, whose pools in libomp would reuse memory unseen. All memory spaces are the heap.
#include "runtime/openmp/libomp_types.h"
#include "runtime/strands/host.h"

#include <algorithm>
#include <cstring>
#include <malloc.h>

using namespace spawnsan::openmp;
namespace host = spawnsan::strands::host;

namespace {

/// The predefined ones are small numbers. One that the program makes is its alignment, above those.
using Allocator = std::uintptr_t;
constexpr unsigned kAlignmentShift = 16;

struct Trait {
  static constexpr int kAlignment = 2;

  int key;
  std::uintptr_t value;
};

} // namespace

SPAWNSAN_ENTRY Allocator __spawnsan_omp_init_allocator(std::uintptr_t /*space*/, int count,
                                                       const Trait *traits) {
  std::uintptr_t alignment = 1;
  for (const Trait &trait : std::span(traits, count))
    if (trait.key == Trait::kAlignment) alignment = trait.value;
  return alignment << kAlignmentShift;
}

SPAWNSAN_ENTRY void __spawnsan_omp_destroy_allocator(Allocator) {}

SPAWNSAN_ENTRY void *__spawnsan_omp_aligned_alloc(std::size_t alignment, std::size_t size,
                                                  Allocator allocator) {
  if (size == 0) return nullptr;
  return host::allocate(size, std::max({alignment, allocator >> kAlignmentShift, alignof(std::max_align_t)}));
}

SPAWNSAN_ENTRY void *__spawnsan_omp_alloc(std::size_t size, Allocator allocator) {
  return __spawnsan_omp_aligned_alloc(1, size, allocator);
}

SPAWNSAN_ENTRY void *__spawnsan_omp_aligned_calloc(std::size_t alignment, std::size_t count, std::size_t size,
                                                   Allocator allocator) {
  if (__builtin_mul_overflow(count, size, &size)) return nullptr;
  void *block = __spawnsan_omp_aligned_alloc(alignment, size, allocator);
  return block ? std::memset(block, 0, size) : nullptr;
}

SPAWNSAN_ENTRY void *__spawnsan_omp_calloc(std::size_t count, std::size_t size, Allocator allocator) {
  return __spawnsan_omp_aligned_calloc(1, count, size, allocator);
}

SPAWNSAN_ENTRY void __spawnsan_omp_free(void *block, Allocator) { host::deallocate(block); }

SPAWNSAN_ENTRY void *__spawnsan_omp_realloc(void *block, std::size_t size, Allocator allocator, Allocator) {
  void *moved = __spawnsan_omp_alloc(size, allocator);
  if (moved && block) std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
  if (moved || size == 0) host::deallocate(block);
  return moved;
}

SPAWNSAN_ENTRY void *__spawnsan_kmpc_alloc(ThreadId, std::size_t size, Allocator allocator) {
  return __spawnsan_omp_alloc(size, allocator);
}

SPAWNSAN_ENTRY void *__spawnsan_kmpc_aligned_alloc(ThreadId, std::size_t alignment, std::size_t size,
                                                   Allocator allocator) {
  return __spawnsan_omp_aligned_alloc(alignment, size, allocator);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_free(ThreadId, void *block, Allocator) { host::deallocate(block); }

// The host is the only device.

SPAWNSAN_ENTRY void *__spawnsan_omp_target_alloc(std::size_t size, int) {
  return __spawnsan_omp_alloc(size, 0);
}
SPAWNSAN_ENTRY void __spawnsan_omp_target_free(void *block, int) { host::deallocate(block); }
SPAWNSAN_ENTRY int __spawnsan_omp_target_is_present(const void *, int) { return 1; }
