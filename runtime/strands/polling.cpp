#include "runtime/strands/polling.h"

#include "runtime/abi/strands.h"
#include "runtime/strands/strands.h"

#include <algorithm>
#include <array>
#include <bit>

namespace spawnsan::strands {

constinit PollCounts pollCounts;
constinit std::uint64_t pollEpoch = 1;
constinit unsigned pollsToSkip = 0;

namespace {

/// Giving way slows all checks until the next barrier, so a site is slow to do it for the first time.
constexpr std::uint64_t kFirstPatience = 1 << 16;
constexpr std::uint64_t kLaterPatience = 64;
/// A loop that has kept on for this long is sampled again, though it has given way.
constexpr std::uint64_t kPatienceForWork = 1 << 12;
/// A prime, so that a loop with several reads has each of them sampled.
constexpr unsigned kSampleInterval = 61;

struct LastSeen {
  const volatile void *object = nullptr;
  std::uint64_t value = 0;
  std::uint64_t repeats = 0;
  std::uint64_t epoch = 0;
  bool hasWaited = false;
};

constinit std::array<LastSeen, 251> seenBySite;

void countFruitless(Fiber &fiber, std::uint64_t repeats) {
  fiber.fruitless = std::max(fiber.fruitless + 1, repeats);
  ++pollCounts.total;
  if (detour.observer) detour.observer->polled();
}

void giveWayAndGoOn(const volatile void *polled) {
  giveWay(polled);
  goOn();
}

/// What is read under a lock is not seen here, so to poll() many short waits look like one long stretch of
/// work. In a worker's own code each attempt starts an item, which costs more than giving way does.
bool isTurnOver(std::uint64_t repeatedAttempts) {
  constexpr std::uint64_t kShortTurn = 64;
  constexpr std::uint64_t kTurn = 512;
  if (repeatedAttempts < kTurn) return false;
  if (runningStrand->itemsEndIn) return repeatedAttempts % kShortTurn == 0;
  return repeatedAttempts % kTurn == 0 && currentFiber().isSpinning;
}

std::uint64_t patienceAt(const LastSeen &seen, const Fiber &fiber) {
  // A trial knows that this is a wait, or expects one.
  if (fiber.fruitless > detour.mostPolls ||
      (detour.isCopy && detour.isHolding && seen.repeats >= kLaterPatience))
    return kLaterPatience;
  // The longer it goes on, the likelier that it is work.
  return seen.hasWaited ? std::clamp(std::bit_floor(fiber.fruitless), kLaterPatience, kFirstPatience)
                        : kFirstPatience;
}

bool look(const volatile void *object, std::uint64_t value, bool maySample) {
  Fiber &fiber = currentFiber();
  LastSeen &seen = seenBySite[host::site() % seenBySite.size()];
  const bool isSameObject = seen.epoch == pollEpoch && seen.object == object;
  const bool isRepeat = isSameObject && seen.value == value;
  if (isSameObject && !isRepeat) {
    const std::uint64_t waited = fiber.isSpinning ? std::min(seen.repeats, fiber.fruitless) : 0;
    pollCounts.longestFruitless =
        std::max(pollCounts.longestFruitless, std::exchange(fiber.fruitless, 0) - waited);
    fiber.isSpinning = false;
  }
  seen = {object, value, isRepeat ? seen.repeats + 1 : 0, pollEpoch, seen.hasWaited};
  // A loop may count its attempts as it waits, or look at several flags in turn.
  countFruitless(fiber, seen.repeats);
  const std::uint64_t earlier = fiber.fruitless - 1;
  const std::uint64_t patience = patienceAt(seen, fiber);
  if (maySample && (fiber.isSpinning ? patience >= kPatienceForWork : !isSameObject || isRepeat)) {
    pollsToSkip = kSampleInterval - 1;
    fiber.fruitless += pollsToSkip;
    pollCounts.total += pollsToSkip;
    if (isRepeat) seen.repeats += pollsToSkip;
  }
  if (isRepeat && hasCompany()) pollCounts.inVain += fiber.fruitless - earlier;
  // The count has reached another multiple of that power of two.
  if ((earlier ^ fiber.fruitless) >= patience) {
    seen.hasWaited = true;
    giveWayAndGoOn(object);
  }
  return !isRepeat;
}

} // namespace

bool isScheduled() { return host::isFollowed() && (hasCompany() || host::isInParallelCode()); }

bool poll(const volatile void *object, std::uint64_t value) {
  return look(object, value, /*maySample=*/false);
}

void pollSome(const volatile void *object, std::uint64_t value) {
  if (pollsToSkip != 0)
    --pollsToSkip;
  else
    look(object, value, /*maySample=*/true);
}

void pollUpdate(const volatile void *object, std::uint64_t value) {
  // Only a worker's own code is cut into items, for which each draw counts.
  if (!runningStrand->itemsEndIn)
    pollSome(object, value);
  else if (!poll(object, value))
    return;
  draw();
}

void pause() {
  countFruitless(currentFiber(), 0);
  giveWayAndGoOn(nullptr);
}

void sleepFor(Time duration) {
  countFruitless(currentFiber(), 0);
  waitUntil({.key = nullptr, .what = "time to pass", .deadline = now() + duration}, [] { return false; });
}

void draw() {
  currentFiber().worker->hasSynchronised = true;
  if (!runningStrand->itemsEndIn) return;
  // The program may be in a spawn that took a fast path.
  events();
  Strand &strand = *runningStrand;
  if (!strand.itemsEndIn) return;
  currentFiber().worker->markDistinct();
  const std::uint64_t site = std::uint64_t{1} << host::site() % 61;
  if ((strand.drawnSites & site) != 0) {
    strand.drawnSites = 0;
    strand.mobility = Mobility::Item;
    next(strand, *strand.itemsEndIn);
  }
  strand.drawnSites |= site;
}

void approach(const volatile void *lock) {
  static constinit std::uint64_t repeats = 0;
  repeats = poll(lock, 0) ? 0 : repeats + 1;
  // A new item has no accesses yet, which would have to be remembered apart if it gave way with them.
  draw();
  if (isTurnOver(repeats)) giveWayAndGoOn(lock);
  if (detour.observer) detour.observer->reads(*runningStrand, lock, /*acquires=*/true);
  reach(Step::Take, lock);
}

} // namespace spawnsan::strands

void __spawnsan_poll() noexcept {
  using namespace spawnsan::strands;
  if (!(detour.observer || hasCompany()) || !isScheduled()) return;
  ++pollCounts.ofPlainFlags;
  poll(nullptr, 0);
}
