#include "detector/check/memory/allocator.h"

#include "detector/check/checker.h"
#include "detector/check/process.h"
#include "detector/check/trials/replay.h"
#include "runtime/platform/libc.h"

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
constinit bool spoilsFreedBlocks = false;

void *born(void *block, std::size_t size) {
  if (Checker *checker = activeChecker; checker && block) {
    checker->detector.heap().add(addressOf(block), size, checker->caller());
    checker->detector.birth(addressOf(block), size);
    checker->perWorker.forget(addressOf(block), size);
    if (Replay *replay = checker->trials.replay())
      replay->noteBlock({addressOf(block), size, checker->caller(), false});
  } else if (checker && size != 0 && size <= checker->quarantine.keptBytes()) {
    stopProcess(
        "the freed blocks that it holds back ran it out of memory or address space; raise 'ulimit -v', "
        "or use a smaller input");
  }
  return block;
}

/// Null unless the calling site has a batch.
void *takeFromBatch(std::size_t size) {
  Checker *checker = activeChecker;
  if (!checker || !checker->quarantine.batches().any() || checker->caller() == kNobody || clearsNewBlocks)
    return nullptr;
  return checker->quarantine.batches().take(checker->detector.state().siteFor(checker->caller()), size);
}

void *allocate(std::size_t size) {
  if (void *block = takeFromBatch(size)) return born(block, size);
  return born(clearsNewBlocks ? __libc_calloc(1, size) : __libc_malloc(size), size);
}

void *allocateAligned(std::size_t alignment, std::size_t size) {
  void *block = __libc_memalign(alignment, size);
  if (block && clearsNewBlocks) std::memset(block, 0, size);
  return born(block, size);
}

void endContents(Checker &checker, void *block, std::size_t size) {
  checker.perWorker.forget(addressOf(block), size);
  if (!checker.views.endInBlock(block, size))
    checker.reporter->cannotVouch("a reducer was freed before the sync that reduces its views; sync first, "
                                  "or call __cilkrts_reducer_register where it is made");
}

void retire(Checker &checker, void *block) {
  if (spoilsFreedBlocks) return void(std::memset(block, kDeadByte, malloc_usable_size(block)));
  const std::uintptr_t start = addressOf(block);
  if (checker.detector.isIdle()) {
    if (checker.detector.canFindRaces())
      checker.detector.write(start, malloc_usable_size(block), checker.caller());
    checker.detector.heap().remove(start);
    return __libc_free(block);
  }
  HeapBlocks &heap = checker.detector.heap();
  const auto known = heap.markFreed(start);
  if (const auto dead = known ? known : heap.containing(start); dead && dead->isFreed)
    return checker.detector.write(start, known ? known->size : 1, checker.caller());
  const std::size_t usableSize = malloc_usable_size(block);
  const std::size_t size = known ? known->size : usableSize;
  endContents(checker, block, size);
  // Found first, since the free is itself a write, and may be under a lock.
  const bool mayBePublished = !known || heap.hasPublishedSince(known->publicationsBefore);
  checker.detector.write(start, size, checker.caller());
  checker.quarantine.add({start, usableSize, known ? known->allocation : kNobody,
                          checker.detector.isCheckingEnabled() ? checker.caller() : kNobody, mayBePublished},
                         known && checker.strands.isOlderThanRegion(known->allocation));
}

/// Moving a large block at every step of its growth would take quadratic time. So one that realloc has moved
/// has room to spare, and later calls leave it in place, with the history that a move would give.
bool resizeInPlace(Checker &checker, void *block, std::size_t size) {
  Detector &detector = checker.detector;
  HeapBlock *large = detector.heap().findLarge(addressOf(block));
  if (!large || large->resizedAt == 0 || large->isFreed) return false;
  if (const std::size_t room = malloc_usable_size(block); size > room || size < room / 4) return false;
  endContents(checker, block, large->size);
  // Within one stretch nobody else has had the address, or the last call's write still stands.
  if (large->resizedAt != detector.heap().stretch() && detector.isCheckingEnabled()) {
    detector.write(large->start, large->size, checker.caller());
    // With one history for all of the block, the next such write is quick.
    detector.birth(large->start, large->size);
    detector.write(large->start, large->size, checker.caller());
    large->resizedAt = detector.heap().stretch();
  }
  large->size = size;
  return true;
}

void *allocateWithRoom(Checker &checker, std::size_t size) {
  const std::size_t room = size + (size / 2);
  void *block = size >= HeapBlocks::kLarge && room > size ? __libc_malloc(room) : nullptr;
  if (!block) return allocate(size);
  HeapBlocks &heap = checker.detector.heap();
  // It may grow into all that malloc gave, so none of that may keep an older history.
  HeapBlock &large = *heap.findLarge(addressOf(born(block, malloc_usable_size(block))));
  large.size = size;
  large.resizedAt = heap.stretch();
  return block;
}

/// The header of a block that is freed already may be gone, and the race is about to be reported.
std::size_t bytesToCopy(const Checker *checker, void *block) {
  const auto known = checker ? checker->detector.heap().containing(addressOf(block)) : std::nullopt;
  return known && known->isFreed ? known->start + known->size - addressOf(block) : malloc_usable_size(block);
}

void *reallocate(void *block, std::size_t size) {
  Checker *checker = activeChecker;
  if (!block) return allocate(size);
  if (!checker) return __libc_realloc(block, size);
  if (checker->detector.isIdle()) {
    void *moved = __libc_realloc(block, size);
    if (moved || size == 0) checker->detector.heap().remove(addressOf(block));
    return born(moved, size);
  }
  if (!spoilsFreedBlocks && resizeInPlace(*checker, block, size)) return block;
  // It moves, as it may in another schedule.
  void *moved = size != 0 ? allocateWithRoom(*checker, size) : nullptr;
  if (moved) std::memcpy(moved, block, std::min(size, bytesToCopy(checker, block)));
  if (moved || size == 0) retire(*checker, block);
  return moved;
}

} // namespace

void clearNewBlocks() { clearsNewBlocks = true; }
void spoilFreedBlocks(bool spoils) { spoilsFreedBlocks = spoils; }

bool isAllocatorOurs() {
  reinterpret_cast<void *(*)(std::size_t)>(dlsym(RTLD_DEFAULT, "malloc"))(kProbeSize);
  return wasProbed;
}

} // namespace spawnsan

using namespace spawnsan;

SPAWNSAN_EXPORT void *malloc(std::size_t size) noexcept {
  if (size == kProbeSize) wasProbed = true;
  return allocate(size);
}

SPAWNSAN_EXPORT void *calloc(std::size_t count, std::size_t size) noexcept {
  if (std::size_t total = 0; !__builtin_mul_overflow(count, size, &total))
    if (void *block = takeFromBatch(total)) return born(std::memset(block, 0, total), total);
  return born(__libc_calloc(count, size), count * size);
}

SPAWNSAN_EXPORT void *realloc(void *block, std::size_t size) noexcept {
  const std::size_t kept = clearsNewBlocks && block ? bytesToCopy(activeChecker, block) : size;
  char *moved = static_cast<char *>(reallocate(block, size));
  if (moved && size > kept) std::memset(moved + kept, 0, size - kept);
  return moved;
}

SPAWNSAN_EXPORT void free(void *block) noexcept {
  if (Checker *checker = activeChecker; checker && block)
    retire(*checker, block);
  else
    __libc_free(block);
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
