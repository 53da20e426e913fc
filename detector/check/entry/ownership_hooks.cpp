// The hooks inside allocators other than malloc.
#include "detector/check/entry/ownership_hooks.h"

#include "detector/check/checker.h"
#include "runtime/abi/strands.h"

using namespace spawnsan;

namespace {

/// The sizes of the blocks that such allocators have handed out.
std::unordered_map<std::uintptr_t, std::size_t> &pooledBlocks() {
  static auto *const kBlocks = new std::unordered_map<std::uintptr_t, std::size_t>;
  return *kBlocks;
}

/// A pool keeps its links in freed blocks. Its functions hold this lock as readers, and a block's death holds
/// it as a writer, so the death races with everything but them, and they still race with each other.
LockId poolLock(Detector &detector) {
  static constinit char lock = 0;
  return detector.lockAt(addressOf(&lock));
}

// A pool that asks which worker it is on does not tell the program.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool wasDistinct = false;

} // namespace

constinit thread_local unsigned spawnsan::depthInPools = 0;

std::size_t spawnsan::takeBackPooled(const void *block) {
  const auto known = pooledBlocks().extract(addressOf(block));
  return known ? known.mapped() : 0;
}

void __spawnsan_pool_enter(int isPerWorker) noexcept {
  if (!activeChecker) return;
  Detector &detector = activeChecker->detector;
  if (isPerWorker == 0) return detector.acquire(poolLock(detector), /*shared=*/true);
  if (depthInPools++ == 0) wasDistinct = __spawnsan_worker_is_distinct;
  detector.disableChecking();
}

void __spawnsan_pool_leave(int isPerWorker) noexcept {
  if (!activeChecker) return;
  Detector &detector = activeChecker->detector;
  if (isPerWorker == 0) return detector.release(poolLock(detector));
  if (--depthInPools == 0) __spawnsan_worker_is_distinct = wasDistinct;
  detector.enableChecking();
}

void __spawnsan_pool_take(const void *block, std::size_t size) noexcept {
  if (!activeChecker || !block) return;
  pooledBlocks()[addressOf(block)] = size;
  activeChecker->perWorker.forget(addressOf(block), size);
  activeChecker->detector.birth(addressOf(block), size);
}

void __spawnsan_pool_give(const void *block, int isPerWorker) noexcept {
  if (!activeChecker) return;
  const auto known = pooledBlocks().extract(addressOf(block));
  if (!known) return;
  Detector &detector = activeChecker->detector;
  const Handle expression = detector.state().recordFor(activeChecker->caller()).caller;
  detector.write(known.key(), known.mapped(), expression);
  if (isPerWorker != 0) return;
  detector.birth(known.key(), known.mapped());
  detector.acquire(poolLock(detector), /*shared=*/false);
  detector.write(known.key(), known.mapped(), expression);
  detector.release(poolLock(detector));
}
