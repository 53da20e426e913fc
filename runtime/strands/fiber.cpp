#include "runtime/strands/fiber.h"

#include "runtime/platform/process_facts.h"
#include "runtime/strands/detour.h"
#include "runtime/strands/host.h"
#include "runtime/strands/polling.h"
#include "runtime/strands/strands.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <deque>
#include <thread>
#include <vector>

namespace spawnsan::strands {

constinit thread_local Fiber *runningFiber = nullptr;

namespace {

using namespace std::chrono_literals;

struct Scheduler {
  Fiber first;
  std::deque<Fiber *> ready;
  std::vector<Fiber *> blocked;             ///< In the order in which they came.
  std::array<unsigned, 256> blockedByKey{}; ///< Spares most calls of wake() a search.
  unsigned naps = 0;
  std::size_t idleTurns = 0; ///< In a row, of fibers that spin for good.
  std::string waits;         ///< Who waits for what, once there is a deadlock.
  bool isDeadlocked = false;

  unsigned &countFor(const volatile void *key) {
    return blockedByKey[reinterpret_cast<std::uintptr_t>(key) / sizeof(void *) % blockedByKey.size()];
  }
};

/// Never destroyed, since instrumented code can run at any point of an exit.
Scheduler &scheduler() {
  static auto *const kScheduler = new Scheduler;
  return *kScheduler;
}

/// Returns how many it woke.
std::size_t wakeIf(auto matches) {
  Scheduler &all = scheduler();
  std::size_t woken = 0;
  std::erase_if(all.blocked, [&](Fiber *fiber) {
    if (!matches(*fiber)) return false;
    --all.countFor(fiber->wait->key);
    all.ready.insert(all.ready.begin() + static_cast<std::ptrdiff_t>(woken++), fiber);
    return true;
  });
  return woken;
}

bool endWaitOf(Fiber *chosen) {
  if (chosen) chosen->gaveUp = wakeIf([&](const Fiber &fiber) { return &fiber == chosen; }) != 0;
  return chosen != nullptr;
}

Fiber *lastWith(Patience patience) {
  const auto &blocked = scheduler().blocked;
  const auto found = std::find_if(blocked.rbegin(), blocked.rend(),
                                  [&](const Fiber *fiber) { return fiber->wait->patience == patience; });
  return found != blocked.rend() ? *found : nullptr;
}

/// Whether it has polled for longer than anything did in the run that is being tried again.
bool isStuck(const Fiber *fiber) {
  return (fiber->fruitless > detour.mostPolls && pollCounts.total >= detour.patientUntil) ||
         pollCounts.total >= detour.stuckFrom;
}

Fiber *firstDue(bool passesOverStuck) {
  Fiber *due = nullptr;
  for (Fiber *fiber : scheduler().blocked)
    if (fiber->wait->deadline && !(passesOverStuck && isStuck(fiber)) &&
        (!due || fiber->wait->deadline < due->wait->deadline))
      due = fiber;
  return due;
}

bool wakeOpenWaits() {
  return wakeIf([](const Fiber &fiber) { return fiber.wait->isOpen; }) != 0;
}

/// Each that is ready has shown that it will spin for good.
bool areAllIdle() { return scheduler().idleTurns >= 2 * scheduler().ready.size(); }

/// For a trial, in which time passes at once.
bool unstickAtOnce() {
  if (!areAllIdle() && !std::ranges::all_of(scheduler().ready, isStuck)) return false;
  scheduler().idleTurns = 0;
  Fiber *due = firstDue(/*passesOverStuck=*/true);
  if (!due && endWaitOf(lastWith(Patience::Held))) return true;
  if (!due) due = firstDue(/*passesOverStuck=*/false);
  if (due) detour.skippedTime += std::max(*due->wait->deadline - now(), 0ns);
  return endWaitOf(due);
}

/// With another process.
bool isShared(const volatile void *object) {
  return std::ranges::any_of(platform::sharedMappings(), [&](std::span<char> mapping) {
    return object >= mapping.data() && object < mapping.data() + mapping.size();
  });
}

bool canOthersEndAWait() {
  return std::ranges::any_of(scheduler().blocked, [](const Fiber *fiber) {
    return fiber->wait->isForInput ||
           (fiber->wait->isOpen && (Worker::areOthersAtWork() || isShared(fiber->wait->key)));
  });
}

void beginDeadlock() {
  if (director && endWaitOf(lastWith(Patience::Held))) return;
  if (director) director->deadlocked();
  scheduler().isDeadlocked = true;
  wakeIf([](const Fiber &) { return true; });
}

/// The last other thread may have ended a wait just before it ended itself.
bool wakeForLastLook() {
  return wakeIf([](const Fiber &fiber) {
           return fiber.wait->isOpen && !std::exchange(fiber.wait->hadLastLook, true);
         }) != 0;
}

/// Returns once some fiber is ready.
void unstick() {
  constexpr Time kNap = 50us;
  constexpr unsigned kNapsPerLook = 1000;
  if (endWaitOf(lastWith(Patience::Brief))) return;
  if (detour.isCopy) {
    if (!unstickAtOnce()) beginDeadlock();
    return;
  }
  for (unsigned &naps = scheduler().naps;;) {
    Fiber *due = firstDue(/*passesOverStuck=*/false);
    if (due && due->wait->deadline <= now()) return void(endWaitOf(due));
    if (naps % kNapsPerLook != 0 || canOthersEndAWait()) {
      ++naps;
      std::this_thread::sleep_for(kNap);
      if (wakeOpenWaits()) return;
    } else if (wakeForLastLook()) {
      return;
    } else if (due) {
      std::this_thread::sleep_for(*due->wait->deadline - now());
    } else {
      return beginDeadlock();
    }
  }
}

/// All that are ready only spin.
void relieveSpinners() {
  const bool mayWork = detour.isFirstUnderWay && !std::ranges::all_of(scheduler().ready, isStuck);
  if (!mayWork && endWaitOf(lastWith(Patience::Brief))) return;
  // A copy that only repeats the checked run has no bound by which to tell a spin from work.
  if (detour.isCopy && (unstickAtOnce() || detour.mostPolls != UINT64_MAX)) return;
  if (Fiber *due = firstDue(/*passesOverStuck=*/false); due && due->wait->deadline <= now()) endWaitOf(due);
  if (!detour.isCopy) wakeOpenWaits();
}

[[gnu::noinline]] void becomeRunning(Fiber &fiber) {
  runningFiber = &fiber;
  host::enterWorker();
}

[[gnu::noinline]] void changeWorker(Fiber &fiber) {
  host::leaveWorker();
  platform::setThreadPointer(fiber.worker->threadPointer);
  becomeRunning(fiber);
}

/// A thread does not go back to a task that waited in the middle of another's statement.
void resumePreemptedFirst() {
  std::deque<Fiber *> &ready = scheduler().ready;
  if (!ready.front()->wait) return;
  const auto preempted = std::ranges::find_if(ready, [&](const Fiber *fiber) {
    return fiber->isPreempted && fiber->worker == ready.front()->worker;
  });
  if (preempted != ready.end()) std::iter_swap(ready.begin(), preempted);
}

bool waitsBriefly(const Fiber *fiber) { return fiber->wait->patience == Patience::Brief; }

void switchToNext() {
  Fiber &from = *runningFiber;
  if (scheduler().ready.empty()) unstick();
  if (director) resumePreemptedFirst();
  Fiber &to = *scheduler().ready.front();
  scheduler().ready.pop_front();
  if (&to == &from) return;

  ++detour.switches;
  Events &all = events();
  from.strand = runningStrand;
  all.switchFiber(from.state, to.state, to.worker->index);
  if (std::exchange(runningStrand, to.strand) != to.strand) all.resume(*to.strand);
  if (detour.observer) detour.observer->runs(*to.strand);
  if (to.worker == from.worker)
    runningFiber = &to;
  else
    changeWorker(to);
  platform::switchContext(from.context, to.context);
}

/// Each fiber adds its own line, since only a running one knows its place. The last ends the process.
void explainDeadlock(const char *what) {
  constexpr std::size_t kLongest = 1000;
  Scheduler &all = scheduler();
  if (all.waits.size() < kLongest)
    all.waits += (all.waits.empty() ? "worker " : "; worker ") + std::to_string(runningFiber->worker->index) +
                 " waits for " + what + " at " + host::place();
  if (all.ready.empty()) host::stop("nothing can go on: " + all.waits);
  switchToNext();
}

void runFiber() {
  runningFiber->body(runningFiber->argument);
  switchToNext();
}

} // namespace

Fiber &currentFiber() {
  if (!runningFiber) {
    scheduler().first.worker = &Worker::first();
    runningFiber = &scheduler().first;
  }
  return *runningFiber;
}

bool hasCompany() { return runningFiber && !(scheduler().ready.empty() && scheduler().blocked.empty()); }

bool waitsForOthers(const Worker &worker) {
  const auto isOwn = [&](const Fiber *fiber) { return fiber->worker == &worker; };
  return std::ranges::none_of(scheduler().ready, isOwn) &&
         std::ranges::none_of(scheduler().blocked,
                              [&](const Fiber *fiber) { return isOwn(fiber) && fiber->wait->deadline; });
}

void abandonOtherWorkers() {
  const auto isOthers = [](const Fiber &fiber) { return fiber.worker != currentFiber().worker; };
  wakeIf(isOthers);
  std::erase_if(scheduler().ready, [&](const Fiber *fiber) { return isOthers(*fiber); });
}

void start(Fiber &fiber, Loan loan) {
  Events &all = events();
  all.addFiber(fiber.state, loan);
  if (fiber.worker != currentFiber().worker) all.passOnTo(fiber.worker->index);
  fiber.strand = runningStrand;
  fiber.wait = nullptr;
  fiber.context = platform::makeContext(fiber.stack, runFiber);
  scheduler().ready.push_front(&fiber);
}

bool block(const Wait &wait) {
  Fiber &fiber = currentFiber();
  fiber.wait = &wait;
  scheduler().blocked.push_back(&fiber);
  ++scheduler().countFor(wait.key);
  switchToNext();
  if (scheduler().isDeadlocked) explainDeadlock(wait.what);
  return !std::exchange(fiber.gaveUp, false);
}

void wake(const volatile void *key) {
  if (scheduler().countFor(key) != 0) wakeIf([&](const Fiber &fiber) { return fiber.wait->key == key; });
}

void wakeAndQueue(const volatile void *key) {
  scheduler().ready.push_front(&currentFiber());
  wake(key);
  switchToNext();
  assert(!scheduler().isDeadlocked);
}

void hold() {
  // What has just been let go goes on first. So does a parent inside the held strand, since the others may
  // look for what it releases.
  if (!detour.isHolding)
    while (endWaitOf(lastWith(Patience::Brief)) && detour.withinHeld.front() == 0) {
    }
  detour.isHolding = true;
  block({.key = &detour, .what = "the others", .patience = Patience::Held});
  detour.isHolding = false;
  goOn();
}

void letGo() { wake(&detour); }

void giveWay(const volatile void *polled) {
  Scheduler &all = scheduler();
  Fiber &fiber = currentFiber();
  // Otherwise it has seen a value change, such as a count of its own attempts.
  const bool wasSpinning = std::exchange(fiber.isSpinning, true);
  all.ready.push_back(&fiber);
  if (std::ranges::all_of(all.ready, &Fiber::isSpinning)) {
    const bool isIdle = wasSpinning && (!detour.observer || detour.isHolding) && !lastWith(Patience::Brief) &&
                        !firstDue(/*passesOverStuck=*/false) && host::spinsForGood();
    all.idleTurns = isIdle ? all.idleTurns + 1 : 0;
    relieveSpinners();
    if (all.idleTurns == 2 * all.ready.size() && !Worker::areOthersAtWork() && !detour.isCopy &&
        !isShared(polled))
      beginDeadlock();
  }
  switchToNext();
  if (all.isDeadlocked) explainDeadlock("a value that it keeps reading to change");
}

std::size_t countRivals() {
  return scheduler().ready.size() + std::ranges::count_if(scheduler().blocked, waitsBriefly);
}

void preempt(std::size_t rival) {
  Scheduler &all = scheduler();
  if (rival < all.ready.size()) {
    std::swap(all.ready.front(), all.ready[rival]);
  } else {
    rival -= all.ready.size();
    endWaitOf(*std::ranges::find_if(all.blocked,
                                    [&](const Fiber *other) { return waitsBriefly(other) && rival-- == 0; }));
  }
  Fiber &fiber = currentFiber();
  fiber.isPreempted = true;
  all.ready.push_back(&fiber);
  switchToNext();
  fiber.isPreempted = false;
  goOn();
}

void moveTo(Worker &worker) {
  Fiber &fiber = currentFiber();
  Events &all = events();
  all.passOnTo(worker.index);
  fiber.worker = &worker;
  all.switchFiber(fiber.state, fiber.state, worker.index);
  changeWorker(fiber);
}

Time now() { return std::chrono::steady_clock::now().time_since_epoch() + detour.skippedTime; }

} // namespace spawnsan::strands
