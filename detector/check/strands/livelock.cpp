#include "detector/check/strands/livelock.h"

#include "detector/check/memory/objects.h"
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

bool Livelock::isCertain() {
  // Watching the writes slows every check, so it starts only now and then, and stops at the first.
  constexpr std::uint64_t kUnwatched = 32;
  constexpr std::size_t kMostStates = 256;
  if (++turns_ < kUnwatched) return false;
  const bool hasWritten = !detector_.awaitWrite(true);
  const bool hasReadClock = threads::hasReadClock.exchange(false);

  const strands::Fiber &fiber = strands::currentFiber();
  const std::span<const char> stack = machineStack();
  std::vector<std::size_t> &states = statesByFiber_[&fiber];
  if (turns_ != kUnwatched && (hasWritten || hasReadClock || states.size() == kMostStates)) {
    stopWatching();
    return false;
  }
  const auto caller = platform::callerState();
  if (!caller) return false;
  const std::hash<std::string_view> hash;
  const std::size_t state =
      hash({caller->stackPointer, stack.data() + stack.size()}) ^
      hash({reinterpret_cast<const char *>(&caller->registers), sizeof caller->registers});
  const bool isRepeat = std::ranges::find(states, state) != states.end();
  if (!isRepeat) states.push_back(state);
  return isRepeat;
}

} // namespace spawnsan
