// The registers and the stack of the code that called into this library.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace spawnsan::platform {

struct CallerState {
  /// Where it goes on, and the registers that it keeps across a call.
  std::array<std::uintptr_t, 7> registers;
  const char *stackPointer;
};

/// It unwinds the stack, and so is slow.
std::optional<CallerState> callerState();

} // namespace spawnsan::platform
