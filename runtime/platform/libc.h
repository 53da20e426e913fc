// The C library's own versions of the functions that this library replaces.
#pragma once

#include <cstddef>
#include <dlfcn.h>

extern "C" {
void *__libc_malloc(std::size_t size);
void *__libc_calloc(std::size_t count, std::size_t size);
void *__libc_realloc(void *block, std::size_t size);
void *__libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void *block);
}

/// Marks a definition that programs call in place of the C library's.
#define SPAWNSAN_EXPORT extern "C" [[gnu::visibility("default")]]

namespace spawnsan {

/// If only a library of the program links this one, the C library comes earlier in the search, not later.
inline void *realDefinition(const char *name) {
  void *next = dlsym(RTLD_NEXT, name);
  return next ? next : dlsym(RTLD_DEFAULT, name);
}

} // namespace spawnsan

/// The definition that ours hides.
#define SPAWNSAN_REAL(function)                                                                              \
  [] {                                                                                                       \
    static constinit decltype(&(function)) real = nullptr;                                                   \
    if (!real) real = reinterpret_cast<decltype(real)>(spawnsan::realDefinition(#function));                 \
    return real;                                                                                             \
  }()
