// The ways in which a worker leaves one strand and takes up another. A Schedule decides when, and which.
#pragma once

#include "runtime/platform/floating_point.h"
#include "runtime/platform/x86_64.h"
#include "runtime/scheduler/fiber.h"

namespace spawnsan::scheduler {

/// A strand that is not running. It is resumed exactly once, by any worker.
struct Strand {
  Context context{};
  ExceptionState exceptions;
  platform::FloatModes floatModes{};
  platform::FloatFlags floatFlags = 0;
  Fiber *fiber = nullptr;
  Join *passedJoin = nullptr; ///< Set if the strand follows a sync that it had to wait at.
};

/// Moves the continuation that was taken from the deque of `victim` onto a fiber from the pool. The victim
/// must be kept from finishing its pop meanwhile.
Strand separateContinuation(const DequeEntry &entry, const Worker &victim, Fiber &fresh);

/// Stores the running strand, and lets the schedule choose. The worker's deque must be empty. Returns when
/// the strand is resumed.
void suspend(Worker &worker, Strand &strand);

/// Ends the running child, whose continuation was stolen.
[[noreturn]] void endChild(Worker &worker, Join &join);

/// Stops the running continuation at its sync.
[[noreturn]] void waitAtSync(Worker &worker, Join &join, const Context &afterSync);

/// Leaves the running stack, and resumes whatever the schedule chooses.
[[noreturn]] void runNextStrand(Worker &worker);

} // namespace spawnsan::scheduler
