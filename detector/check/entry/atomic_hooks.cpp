// The hooks before atomic operations and fences. Nothing else runs between a hook's return and its operation.
#include "detector/check/checker.h"
#include "detector/check/entry/ownership_hooks.h"
#include "runtime/abi/check.h"
#include "runtime/strands/polling.h"

#include <cstring>

using namespace spawnsan;
using strands::Step;
using Sequence = HandOvers::Sequence;

namespace {

enum class Operation : std::uint8_t { Read, Write, Update };

bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}

bool releases(std::memory_order order) {
  return order == std::memory_order_release || order == std::memory_order_acq_rel ||
         order == std::memory_order_seq_cst;
}

std::uint64_t valueAt(const void *address, std::size_t size) {
  if (size == sizeof(std::uint32_t)) return *static_cast<const volatile std::uint32_t *>(address);
  if (size == sizeof(std::uint64_t)) return *static_cast<const volatile std::uint64_t *>(address);
  std::uint64_t value = 0;
  std::memcpy(&value, address, std::clamp<std::size_t>(size, 1, sizeof value));
  return value;
}

/// Others may run meanwhile.
template <Operation kOperation>
void approach(const void *address, std::size_t size, std::memory_order order) {
  if (kOperation == Operation::Update)
    strands::pollUpdate(address, valueAt(address, size));
  else
    strands::pollSome(address, valueAt(address, size));
  if (strands::Observer *observer = strands::detour.observer; observer && kOperation != Operation::Write)
    observer->reads(*strands::runningStrand, address, acquires(order));
  if (kOperation == Operation::Read) return;
  const Step handsOver = kOperation == Operation::Update ? Step::Update : Step::Give;
  strands::reach(order == std::memory_order_relaxed ? Step::Relaxed : handsOver, address);
}

template <Operation kOperation>
[[gnu::noinline]] void operate(const void *address, std::size_t size, Handle handle,
                               std::memory_order order) {
  Checker *checker = activeChecker;
  if (!checker) return;
  Detector &detector = checker->detector;
  // There the handle is kept up to date if the records are renewed or renumbered.
  detector.state().header.top->handles.position = handle;
  if (!detector.isIdle()) approach<kOperation>(address, size, order);
  if (!activeChecker) return;

  HandOvers &handOvers = detector.handOvers();
  const std::uintptr_t object = addressOf(address);
  if (kOperation != Operation::Write && handOvers.anyMade()) {
    acquires(order) ? handOvers.acquire(object) : handOvers.readRelaxed(object);
    if (acquires(order)) checker->trials.retries().noteAcquire(detector, checker->caller());
  }
  detector.accessAtomically(object, size, checker->caller(), kOperation != Operation::Read);
  if (kOperation == Operation::Read || detector.isIdle()) return;
  const Sequence sequence = kOperation == Operation::Write ? Sequence::New : Sequence::Continued;
  if (!releases(order)) return handOvers.writeRelaxed(object, sequence);
  handOvers.release(object, sequence);
  detector.outdateRecords();
  detector.refreshRecords();
}

/// Does all that operate() would, for a read that needs no poll and can acquire nothing. Otherwise does
/// nothing.
[[gnu::always_inline]] inline bool readQuickly(Checker &checker, std::uintptr_t address, std::size_t size,
                                               Handle handle) {
  if (strands::pollsToSkip == 0 || strands::detour.observer || checker.detector.handOvers().anyMade() ||
      !checker.detector.recordAtomic<false>(address, size, handle))
    return false;
  --strands::pollsToSkip;
  return true;
}

/// A program cannot count on what its allocator acquires. But the allocator may wait.
[[gnu::noinline]] void readInPool(const void *address, std::size_t size, Handle handle) {
  if (!activeChecker || activeChecker->detector.isIdle()) return;
  activeChecker->detector.state().header.top->handles.position = handle;
  strands::pollSome(address, valueAt(address, size));
}

[[gnu::noinline]] void readAny(const void *address, std::size_t size, Handle handle,
                               std::memory_order order) {
  if (!activeChecker || !readQuickly(*activeChecker, addressOf(address), size, handle))
    operate<Operation::Read>(address, size, handle, order);
}

/// The usual case makes no call, and so saves few registers.
template <std::size_t kSize>
[[gnu::noinline]] void read(const void *address, Handle handle, std::memory_order order) {
  Checker *checker = activeChecker;
  if (!checker ||
      !isAtomic(*checker->detector.state().cellFor(addressOf(address), std::countr_zero(kSize))) ||
      !readQuickly(*checker, addressOf(address), kSize, handle))
    readAny(address, kSize, handle, order);
}

} // namespace

void __spawnsan_atomic_read(const void *address, std::size_t size, Handle handle,
                            std::memory_order order) noexcept {
  if (depthInPools != 0) return readInPool(address, size, handle);
  if (size == 4) return read<4>(address, handle, order);
  if (size == 8) return read<8>(address, handle, order);
  readAny(address, size, handle, order);
}

void __spawnsan_atomic_write(const void *address, std::size_t size, Handle handle,
                             std::memory_order order) noexcept {
  operate<Operation::Write>(address, size, handle, order);
}

void __spawnsan_atomic_update(const void *address, std::size_t size, Handle handle,
                              std::memory_order order) noexcept {
  operate<Operation::Update>(address, size, handle, order);
}

void __spawnsan_fence(std::memory_order order) noexcept {
  if (!activeChecker || activeChecker->detector.isIdle()) return;
  Detector &detector = activeChecker->detector;
  if (releases(order)) strands::reach(Step::Give, nullptr);
  if (acquires(order)) detector.handOvers().acquireByFence();
  if (!releases(order)) return;
  detector.handOvers().releaseByFence();
  detector.outdateRecords();
  detector.refreshRecords();
}
