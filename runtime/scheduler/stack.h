// Memory for stacks. It is never unmapped: its users pool it.
#pragma once

#include "runtime/abi/parallel.h"

#include <optional>

namespace spawnsan::scheduler {

struct Stack {
  static constexpr std::size_t kGuardSize = 2 * kStackProbeInterval;

  std::uintptr_t low = 0;
  std::uintptr_t high = 0;

  /// With a guard below it. Empty if the system refuses.
  static std::optional<Stack> map(std::size_t size);
  static Stack ofThisThread();

  /// The main thread's bounds are only known to a page or so.
  [[nodiscard]] bool isOverflowAt(std::uintptr_t address) const {
    return address - (low - kGuardSize) < kGuardSize + (16 << 10);
  }
};

} // namespace spawnsan::scheduler
