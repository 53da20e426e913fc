// A child on a fiber of its own, which its parent can leave behind.
#pragma once

#include "runtime/strands/fiber.h"

namespace spawnsan::strands {

/// Runs `body` at once, and returns true when it has ended. Returns false if it waits and nothing else can go
/// on. The caller must then take the parent away from the strand that `body` forked.
bool runAside(Worker &worker, std::size_t stackSize, Loan loan, void (*body)(void *), void *argument);

/// For such a child that a trial does not move.
Worker &workerToStayOn(StrandId child);

} // namespace spawnsan::strands
