// Passes every call on to the next allocator, so a program keeps the one that it links.
#include "detector/span/hooks/heap.h"

#include "runtime/platform/libc.h"

#include <atomic>
#include <cstdlib>
#include <malloc.h>
#include <sys/single_threaded.h>

namespace spawnsan::span {
namespace {

constinit std::atomic<std::int64_t> liveBytes = 0;
constinit std::atomic<std::int64_t> peakBytes = 0;

std::int64_t sizeOf(void *block) { return SPAWNSAN_REAL(malloc_usable_size)(block); }

/// With one thread, this saves a locked instruction that would cost as much as malloc does.
std::int64_t addLiveBytes(std::int64_t bytes) {
  if (!__libc_single_threaded) return liveBytes += bytes;
  const std::int64_t live = liveBytes.load(std::memory_order_relaxed) + bytes;
  liveBytes.store(live, std::memory_order_relaxed);
  return live;
}

auto realFree() { return SPAWNSAN_REAL(free); }

void *counted(void *block) {
  // The first free is too late to look it up: that may come from dlsym, as it clears an earlier error.
  realFree();
  if (const std::int64_t live = addLiveBytes(sizeOf(block)); live > peakBytes)
    peakBytes.store(live, std::memory_order_relaxed);
  return block;
}

} // namespace

void startMeasuringHeap() { liveBytes = peakBytes = 0; }

std::int64_t peakHeapBytes() { return peakBytes; }

} // namespace spawnsan::span

using namespace spawnsan::span;

SPAWNSAN_EXPORT void *malloc(std::size_t size) noexcept { return counted(SPAWNSAN_REAL(malloc)(size)); }

SPAWNSAN_EXPORT void *calloc(std::size_t count, std::size_t size) noexcept {
  return counted(SPAWNSAN_REAL(calloc)(count, size));
}

SPAWNSAN_EXPORT void *realloc(void *block, std::size_t size) noexcept {
  const std::int64_t oldSize = sizeOf(block);
  void *moved = SPAWNSAN_REAL(realloc)(block, size);
  if (moved || size == 0) addLiveBytes(-oldSize);
  return counted(moved);
}

SPAWNSAN_EXPORT void free(void *block) noexcept {
  addLiveBytes(-sizeOf(block));
  realFree()(block);
}

SPAWNSAN_EXPORT void *memalign(std::size_t alignment, std::size_t size) noexcept {
  return counted(SPAWNSAN_REAL(memalign)(alignment, size));
}

SPAWNSAN_EXPORT void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return counted(SPAWNSAN_REAL(aligned_alloc)(alignment, size));
}

SPAWNSAN_EXPORT int posix_memalign(void **result, std::size_t alignment, std::size_t size) noexcept {
  const int error = SPAWNSAN_REAL(posix_memalign)(result, alignment, size);
  if (error == 0) counted(*result);
  return error;
}

SPAWNSAN_EXPORT void *valloc(std::size_t size) noexcept { return counted(SPAWNSAN_REAL(valloc)(size)); }

SPAWNSAN_EXPORT void *pvalloc(std::size_t size) noexcept { return counted(SPAWNSAN_REAL(pvalloc)(size)); }
