#include "runtime/scheduler/strand.h"

#include "runtime/scheduler/join.h"
#include "runtime/scheduler/schedule.h"
#include "runtime/scheduler/worker.h"

#include <memory>
#include <utility>

namespace spawnsan::scheduler {
namespace {

/// Runs on the origin, so that the reducers' callbacks are ordinary code that may spawn.
void passJoin(void *joinIfAny) noexcept {
  const std::unique_ptr<Join> join(static_cast<Join *>(joinIfAny));
  if (!join) return;
  join->region->hasChildren = 0;
  for (auto &[segment, views] : join->views) join->origin->views.merge(views);
}

[[noreturn]] void resume(Worker &worker, const Strand &strand) {
  worker.fiber = strand.fiber;
  worker.home = strand.fiber->home;
  *worker.deque.exceptions = strand.exceptions;
  worker.deque.floatModes = strand.floatModes;
  platform::setFloatEnvironment(strand.floatModes, strand.floatFlags);
  jumpTo(strand.context, passJoin, strand.passedJoin);
}

/// A stack can be reused, or resumed, only once its worker is off it.
[[noreturn]] void onSchedulerStack(const Worker &worker, void (*function)(void *), void *argument) {
  jumpTo({.registers{}, .stackPointer = worker.schedulerStack.high}, function, argument);
}

[[noreturn]] void chooseAndResume(void * /*nothing*/) {
  Worker &worker = Worker::current();
  worker.fiber = nullptr;
  resume(worker, schedule().next(worker));
}

[[noreturn]] void finishSegment(void *itsJoin) {
  Join &join = *static_cast<Join *>(itsJoin);
  Worker &worker = Worker::current();
  if (Fiber &fiber = *worker.fiber; &fiber != join.origin) {
    if (!fiber.views.isEmpty()) {
      const std::lock_guard guard(join.viewsLock);
      std::swap(join.views[fiber.ordinal], fiber.views);
    }
    fiberPool().give(fiber);
  }
  join.floatFlags |= platform::currentFloatFlags();
  if (--join.unfinishedSegments == 0) {
    join.afterSync.floatFlags = join.floatFlags;
    Worker &home = *join.origin->home;
    const bool isOutermost = home.outermostJoin == &join;
    if (isOutermost) home.outermostJoin = nullptr;
    if (!isOutermost || &home == &worker) resume(worker, join.afterSync);
    home.sendHome(join.afterSync);
  }
  chooseAndResume(nullptr);
}

} // namespace

Strand separateContinuation(const DequeEntry &entry, const Worker &victim, Fiber &fresh) {
  Fiber &old = *victim.fiber;
  Join *join = Join::of(*entry.region);
  if (!join) {
    join = new Join{entry.region, &old};
    std::atomic_ref(entry.region->hasChildren) = reinterpret_cast<std::uintptr_t>(join);
    // The oldest continuation is stolen first, so no enclosing region can have a Join yet.
    if (!old.home->outermostJoin) old.home->outermostJoin = join;
  }
  ++join->unfinishedSegments;

  Context context = callerOf(entry.frameAddress);
  const std::uintptr_t stackPointer = firstStackPointer(fresh.stack, context.stackPointer);
  const std::uintptr_t moved = stackPointer - std::exchange(context.stackPointer, stackPointer);
  fresh.home = old.home;
  fresh.rootAddress = old.rootAddress + moved;
  fresh.join = join;
  fresh.ordinal = ++join->steals;
  fresh.originOffset = (&old == join->origin ? 0 : old.originOffset) - moved;
  return {context, entry.exceptions, entry.floatModes, /*floatFlags=*/0, &fresh};
}

[[gnu::noinline]] void suspend(Worker &worker, Strand &strand) {
  __builtin_unwind_init();
  strand = {callerOf(__builtin_frame_address(0)), *worker.deque.exceptions, platform::currentFloatModes(),
            platform::currentFloatFlags(), worker.fiber};
  // Hides from the optimiser that this call does not return, since the callers of this function do go on.
  void (*volatile leave)(Worker &) = runNextStrand;
  leave(worker);
}

void endChild(Worker &worker, Join &join) { onSchedulerStack(worker, finishSegment, &join); }

void waitAtSync(Worker &worker, Join &join, const Context &afterSync) {
  join.afterSync = {
      afterSync, *worker.deque.exceptions, platform::currentFloatModes(), /*floatFlags=*/0, join.origin,
      &join};
  join.afterSync.context.stackPointer += worker.fiber->originOffset;
  onSchedulerStack(worker, finishSegment, &join);
}

void runNextStrand(Worker &worker) { onSchedulerStack(worker, chooseAndResume, nullptr); }

} // namespace spawnsan::scheduler
