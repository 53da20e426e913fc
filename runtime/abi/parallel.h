// What code compiled for parallel mode shares with the scheduler.
//
// A spawn is a call to a "spawner", a function that offers its own return to thieves while it runs the child:
//
//   deque = __spawnsan_deque ?: __spawnsan_attach_thread();
//   if (deque->tail <= deque->head) __spawnsan_note_float_modes();
//   *deque->tail++ = {frame address, region, *deque->exceptions, deque->floatModes};
//   if (deque->tail >= deque->limit) __spawnsan_pushed();
//   child();
//   deque = __spawnsan_deque;
//   if (--deque->tail < deque->head) __spawnsan_pop_contested(region);
//
// A thief makes that call return, on a stack of its own. The caller's locals stay where they are, since it
// addresses them from its frame pointer. To the optimiser this is an opaque call that returns once.
#pragma once

#include "runtime/abi/sync_region.h"
#include "runtime/platform/floating_point.h"

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace spawnsan::scheduler {

/// The Itanium C++ ABI's __cxa_eh_globals. It is kept per thread, but belongs to a strand.
struct ExceptionState {
  void *caught = nullptr;
  unsigned uncaught = 0;
};

struct DequeEntry {
  const void *frameAddress;
  SyncRegion *region;
  ExceptionState exceptions;
  platform::FloatModes floatModes;
};

struct DequeEnds {
  std::atomic<DequeEntry *> tail;  ///< Past the youngest entry. Only the owner writes it.
  std::atomic<DequeEntry *> head;  ///< The oldest entry. Written under the deque's lock.
  std::atomic<DequeEntry *> limit; ///< The end of the storage, or null to hear of the next push.
  ExceptionState *exceptions;      ///< The owning thread's.
  platform::FloatModes floatModes; ///< The same, as last noted.
};

/// In this mode SyncRegion::hasChildren is zero until a thief puts its Join there. Code that asks SYNCHED
/// also sets this bit at each spawn.
inline constexpr std::uintptr_t kHasSpawned = 1;

/// Compiled code touches its frame at least this often, so it cannot step over a stack's guard.
inline constexpr std::size_t kStackProbeInterval = std::size_t{64} << 10;

} // namespace spawnsan::scheduler

#pragma GCC visibility push(default)
extern "C" {

[[gnu::tls_model("initial-exec")]] extern __thread spawnsan::scheduler::DequeEnds *__spawnsan_deque;

spawnsan::scheduler::DequeEnds *__spawnsan_attach_thread() noexcept;
void __spawnsan_pushed() noexcept;
/// Reading the modes can take longer than a spawn. So they are noted only at a spawn that finds the deque
/// empty, and after compiled code has changed them.
void __spawnsan_note_float_modes() noexcept;
/// Returns only if the continuation has not been stolen.
void __spawnsan_pop_contested(spawnsan::SyncRegion *region) noexcept;
/// Returns on the stack that the region began on, and perhaps on another thread.
void __spawnsan_wait_for_children(spawnsan::SyncRegion *region) noexcept;

/// The running child of `region` threw what `thrown` holds. Of that exception and the region's, leaves the
/// serially first in `region` and the other in `thrown`.
void __spawnsan_offer_exception(spawnsan::SyncRegion *region, spawnsan::SyncRegion *thrown) noexcept;

/// `given` is zero or negative if the program leaves the choice open.
std::uint64_t __spawnsan_grain_size(std::uint64_t iterations, std::int64_t given) noexcept;

/// Stand for alloca and stackrestore in a function that may be on a thief's stack when it needs them.
/// `*newest` starts null, and its value stands for the stack pointer.
void *__spawnsan_frame_allocate(void **newest, std::size_t size, std::size_t alignment) noexcept;
void __spawnsan_frame_release(void **newest, void *kept) noexcept;

/// Bracket a Cilk-5 update of `target`.
void __spawnsan_lock_update(const void *target) noexcept;
void __spawnsan_unlock_update(const void *target) noexcept;
}
#pragma GCC visibility pop
