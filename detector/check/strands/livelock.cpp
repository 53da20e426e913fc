#include "detector/check/strands/livelock.h"

#include "detector/check/checker.h"
#include "runtime/platform/caller_state.h"
#include "runtime/strands/fiber.h"
#include "runtime/threads/deadlines.h"

#include <string_view>

namespace spawnsan {

void Livelock::stopWatching() {
  if (std::exchange(turns_, 0) == 0) return;
  detector_.awaitWrite(false);
  statesByFiber_.clear();
}

void Livelock::endPhase() {
  stopWatching();
  unwatched_ = kLeastUnwatched;
}

bool Livelock::isCertain() {
  // Watching the writes slows every check, so it starts ever more rarely, and stops at the first.
  constexpr std::uint64_t kMostUnwatched = 1 << 12;
  constexpr std::size_t kMostStates = 256;
  if (++turns_ < unwatched_) return false;
  const bool hasWritten = !detector_.awaitWrite(true);
  const bool hasReadClock = threads::hasReadClock.exchange(false);
  if (turns_ == unwatched_) return false;

  std::vector<std::size_t> &states = statesByFiber_[&strands::currentFiber()];
  if (hasWritten || hasReadClock || states.size() >= kMostStates) {
    stopWatching();
    unwatched_ = std::min(2 * unwatched_, kMostUnwatched);
    return false;
  }
  const auto isRepeat = [&](std::size_t state) {
    const bool isKnown = std::ranges::count(states, state) != 0;
    if (!isKnown) states.push_back(state);
    return isKnown;
  };
  // The unwinder takes a lock, which must be no step of the program's, and hand nothing over.
  const OwnWork scope;
  const auto caller = platform::callerState();
  if (!caller) return false;
  // The stack may be large, and a loop that works mostly counts in a register.
  const std::hash<std::string_view> hash;
  const std::size_t registers =
      hash({reinterpret_cast<const char *>(&caller->registers), sizeof caller->registers});
  const std::span<const char> stack = machineStack();
  return isRepeat(registers) &&
         isRepeat(registers ^ hash({caller->stackPointer, stack.data() + stack.size()}));
}

} // namespace spawnsan
