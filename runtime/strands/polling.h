// What comes before each atomic operation, and each attempt on a lock or a permit. A strand that keeps seeing
// the same value there may be waiting, so it gives way. No pattern in its code is needed.
#pragma once

#include "runtime/strands/detour.h"
#include "runtime/strands/fiber.h"

namespace spawnsan::strands {

/// Whether the running thread is scheduled here, and in parallel code. Otherwise it waits as any thread does.
bool isScheduled();

/// The running strand is about to see `value` at `object`. Returns whether that is news at this site.
bool poll(const volatile void *object, std::uint64_t value);
/// The program says that it is waiting, as by `sched_yield`.
void pause();
void sleepFor(Time duration);

/// Before a step that may take something from other workers, such as the next ticket. A worker's own code
/// that comes round to the same draw again starts another item.
void draw();

/// All of these, before an attempt on a lock or a permit.
void approach(const volatile void *lock);

struct PollCounts {
  std::uint64_t total = 0;
  std::uint64_t ofPlainFlags = 0;
  std::uint64_t inVain = 0; ///< They saw nothing new, while another fiber was there to be waited for.
  std::uint64_t longestFruitless = 0; ///< Of the stretches that have ended, less their waits.
};
/// The mode may reset them.
extern constinit PollCounts pollCounts;

/// What was seen in an earlier one does not count.
extern constinit std::uint64_t pollEpoch;

/// Atomic operations that have been counted already, and need no poll.
[[gnu::visibility("hidden")]] extern constinit unsigned pollsToSkip;

/// As poll(), for an atomic. A loop that may well be working need only be sampled.
void pollSome(const volatile void *object, std::uint64_t value);
/// The same, and then draw() if the value is news.
void pollUpdate(const volatile void *object, std::uint64_t value);

/// The running fiber has begun or ended a strand, and so is not waiting.
inline void noteProgress() {
  ++pollEpoch;
  Fiber &fiber = runningFiber ? *runningFiber : currentFiber();
  pollCounts.longestFruitless = std::max(pollCounts.longestFruitless, std::exchange(fiber.fruitless, 0));
  fiber.isSpinning = false;
}

} // namespace spawnsan::strands
