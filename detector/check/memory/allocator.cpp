#include "detector/check/memory/allocator.h"

#include "detector/check/checker.h"

#include <cerrno>
#include <malloc.h>
#include <unistd.h>

namespace spawnsan {
namespace {

/// No real request is this large, and asking for it leaves nothing to free.
constexpr std::size_t kProbeSize = ~std::size_t{0x5A};
constinit bool wasProbed = false;

// For runs that follow a schedule.
constinit bool clearsNewBlocks = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool spoilsFreedBlocks = false;

void *born(void *block, std::size_t size) {
  if (Checker *checker = activeChecker; checker && block) {
    checker->detector.heap().add(addressOf(block), size, checker->caller());
    checker->detector.birth(addressOf(block), size);
    checker->perWorker.forget(addressOf(block), size);
  }
  return block;
}

void *allocate(std::size_t size) {
  return born(clearsNewBlocks ? __libc_calloc(1, size) : __libc_malloc(size), size);
}

void *allocateAligned(std::size_t alignment, std::size_t size) {
  void *block = __libc_memalign(alignment, size);
  if (block && clearsNewBlocks) std::memset(block, 0, size);
  return born(block, size);
}

void release(void *block) {
  if (block && spoilsFreedBlocks)
    std::memset(block, kDeadByte, malloc_usable_size(block));
  else
    __libc_free(block);
}

void retire(Checker &checker, void *block) {
  const std::uintptr_t start = addressOf(block);
  if (checker.detector.isIdle()) {
    checker.detector.heap().remove(start);
    return __libc_free(block);
  }
  const auto known = checker.detector.heap().markFreed(start);
  const std::size_t size = known ? known->size : malloc_usable_size(block);
  checker.perWorker.forget(start, size);
  if (!checker.views.endInBlock(block, size))
    checker.reporter->cannotVouch("a reducer was freed before the sync that reduces its views; sync first, "
                                  "or call __cilkrts_reducer_register where it is made");
  checker.detector.write(start, size, checker.caller());
  if (!known || !known->isFreed) checker.quarantine.add(start, size);
}

void *reallocate(void *block, std::size_t size) {
  Checker *checker = activeChecker;
  if (!block) return allocate(size);
  if (!checker && !spoilsFreedBlocks) {
    const std::size_t oldSize = malloc_usable_size(block);
    char *moved = static_cast<char *>(__libc_realloc(block, size));
    if (moved && clearsNewBlocks && size > oldSize) std::memset(moved + oldSize, 0, size - oldSize);
    return moved;
  }
  if (checker && checker->detector.isIdle()) {
    void *moved = __libc_realloc(block, size);
    if (moved || size == 0) checker->detector.heap().remove(addressOf(block));
    return born(moved, size);
  }
  // Always moves, as it may in another schedule.
  void *moved = size != 0 ? allocate(size) : nullptr;
  if (moved) std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
  if (moved || size == 0) checker ? retire(*checker, block) : release(block);
  return moved;
}

} // namespace

void clearNewBlocks() { clearsNewBlocks = true; }

bool isAllocatorOurs() {
  reinterpret_cast<void *(*)(std::size_t)>(dlsym(RTLD_DEFAULT, "malloc"))(kProbeSize);
  return wasProbed;
}

} // namespace spawnsan

using namespace spawnsan;

void __spawnsan_spoil_freed_blocks(bool spoils) noexcept { spoilsFreedBlocks = spoils; }

SPAWNSAN_EXPORT void *malloc(std::size_t size) noexcept {
  if (size == kProbeSize) wasProbed = true;
  return allocate(size);
}

SPAWNSAN_EXPORT void *calloc(std::size_t count, std::size_t size) noexcept {
  return born(__libc_calloc(count, size), count * size);
}

SPAWNSAN_EXPORT void *realloc(void *block, std::size_t size) noexcept { return reallocate(block, size); }

SPAWNSAN_EXPORT void free(void *block) noexcept {
  if (Checker *checker = activeChecker; checker && block)
    retire(*checker, block);
  else
    release(block);
}

SPAWNSAN_EXPORT void *memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocateAligned(alignment, size);
}

SPAWNSAN_EXPORT void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocateAligned(alignment, size);
}

SPAWNSAN_EXPORT int posix_memalign(void **result, std::size_t alignment, std::size_t size) noexcept {
  if (alignment < sizeof(void *) || !std::has_single_bit(alignment)) return EINVAL;
  void *block = allocateAligned(alignment, size);
  if (!block) return ENOMEM;
  *result = block;
  return 0;
}

SPAWNSAN_EXPORT void *valloc(std::size_t size) noexcept { return allocateAligned(getpagesize(), size); }

SPAWNSAN_EXPORT void *pvalloc(std::size_t size) noexcept {
  return valloc((size + getpagesize() - 1) & -std::size_t(getpagesize()));
}
