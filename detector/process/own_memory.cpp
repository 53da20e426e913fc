// Where the linker sends this library's own allocations.
#include "runtime/platform/libc.h"

extern "C" {
void *__wrap_malloc(std::size_t size) { return __libc_malloc(size); }
void *__wrap_calloc(std::size_t count, std::size_t size) { return __libc_calloc(count, size); }
void *__wrap_realloc(void *block, std::size_t size) { return __libc_realloc(block, size); }
void *__wrap_aligned_alloc(std::size_t alignment, std::size_t size) {
  return __libc_memalign(alignment, size);
}
void __wrap_free(void *block) { __libc_free(block); }
}
