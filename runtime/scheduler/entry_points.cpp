// What spawns, syncs and loops call.
#include "runtime/scheduler/join.h"
#include "runtime/scheduler/schedule.h"
#include "runtime/scheduler/settings.h"
#include "runtime/scheduler/worker.h"

using namespace spawnsan;
using namespace spawnsan::scheduler;

DequeEnds *__spawnsan_attach_thread() noexcept { return &Worker::attach(0).deque; }

void __spawnsan_note_float_modes() noexcept {
  if (Worker *worker = Worker::currentIfAny()) worker->deque.floatModes = platform::currentFloatModes();
}

void __spawnsan_pushed() noexcept {
  const int programsError = errno;
  Worker &worker = Worker::current();
  worker.deque.makeRoom();
  if (settings().printsStatistics) recordSpawn(worker);
  schedule().pushed(worker);
  errno = programsError;
}

void __spawnsan_pop_contested(SyncRegion *region) noexcept {
  Worker &worker = Worker::current();
  if (!worker.deque.settlePop()) endChild(worker, *Join::of(*region));
}

void __spawnsan_wait_for_children(SyncRegion *region) noexcept {
  __builtin_unwind_init();
  if (Join *join = Join::of(*region))
    waitAtSync(Worker::current(), *join, callerOf(__builtin_frame_address(0)));
  region->hasChildren = 0;
}

void __spawnsan_offer_exception(SyncRegion *region, SyncRegion *thrown) noexcept {
  // One for all regions, since a thief may be making this one's Join just now.
  static constinit SpinLock lock;
  const std::lock_guard guard(lock);
  Join *join = Join::of(*region);
  const std::uint64_t segment = join ? join->segmentOn(*Worker::current().fiber) : 0;
  if (region->exception && (!join || join->exceptionSegment <= segment)) return;
  std::swap(region->exception, thrown->exception);
  if (join) join->exceptionSegment = segment;
}

std::uint64_t __spawnsan_grain_size(std::uint64_t iterations, std::int64_t given) noexcept {
  return given > 0 ? given : schedule().grainSize(iterations);
}
