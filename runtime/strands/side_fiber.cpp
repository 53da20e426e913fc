#include "runtime/strands/side_fiber.h"

#include <vector>

namespace spawnsan::strands {
namespace {

struct SideFiber {
  Fiber fiber;
  void (*body)(void *) = nullptr;
  void *argument = nullptr;
  bool hasEnded = false;
  bool isAwaited = true;
};

/// Never freed, since a fiber is still on its stack when it ends.
std::vector<SideFiber *> &spares() {
  static auto *const kSpares = new std::vector<SideFiber *>;
  return *kSpares;
}

void runBody(void *own) {
  SideFiber &side = *static_cast<SideFiber *>(own);
  side.body(side.argument);
  side.hasEnded = true;
  side.isAwaited ? wake(&side) : spares().push_back(&side);
}

} // namespace

/// What its parent goes on to release must not count as covering a child that is held.
Worker &workerToStayOn(StrandId child) {
  Worker &running = *currentFiber().worker;
  return detour.detaches(child) ? running.makeTwin() : running;
}

bool runAside(Worker &worker, std::size_t stackSize, Loan loan, void (*body)(void *), void *argument) {
  if (spares().empty()) spares().push_back(new SideFiber{{.stack = mapStack(stackSize), .body = runBody}});
  SideFiber &side = *spares().back();
  spares().pop_back();
  side.fiber.worker = &worker;
  side.fiber.argument = &side;
  side.fiber.task = currentFiber().task;
  side.body = body;
  side.argument = argument;
  side.hasEnded = false;
  side.isAwaited = true;
  start(side.fiber, loan);

  const bool hasEnded = waitUntil({.key = &side, .what = "a child", .patience = Patience::Brief},
                                  [&] { return side.hasEnded; });
  side.isAwaited = false;
  if (hasEnded) spares().push_back(&side);
  return hasEnded;
}

} // namespace spawnsan::strands
