// Variable-length arrays and alloca for frames whose stack pointer can move to another stack.
#include "runtime/abi/parallel.h"
#include "runtime/scheduler/failure.h"

#include <algorithm>
#include <malloc.h>

// A block starts with the address of the one before it.
void *__spawnsan_frame_allocate(void **newest, std::size_t size, std::size_t alignment) noexcept {
  alignment = std::max(alignment, alignof(std::max_align_t));
  void *block = size <= PTRDIFF_MAX ? memalign(alignment, alignment + size) : nullptr;
  if (!block) spawnsan::scheduler::fail("no memory for a local array of " + std::to_string(size) + " bytes");
  *static_cast<void **>(block) = *newest;
  *newest = block;
  return static_cast<char *>(block) + alignment;
}

void __spawnsan_frame_release(void **newest, void *kept) noexcept {
  while (*newest != kept) {
    void *block = *newest;
    *newest = *static_cast<void **>(block);
    std::free(block);
  }
}
