// What the passes say of an OpenMP simd loop, besides the hooks in check.h.
#pragma once

#include <cstdint>

namespace spawnsan::simd {

/// An access or a call that an iteration may make.
struct Step {
  enum Kind : std::uint32_t { // NOLINT(performance-enum-size): the passes emit a Step as three words
    Read,
    Write,
    Call,
    InTurn, ///< An `ordered simd` region, or what a `scan` does to its variables.
  };

  std::uint32_t line;
  std::uint32_t column;
  Kind kind;
};

/// Its steps follow it: the body's in their order of execution, and then those of the functions that it
/// calls.
struct Loop {
  std::uint32_t safeLength;  ///< Zero if there is no `safelen`.
  std::uint32_t isUnordered; ///< As under `order(concurrent)`, its lanes keep no dependence at all.
  /// It uses one array in so many places that one reader and one writer for each byte could hide a race.
  std::uint32_t isIntricate;
  std::uint32_t stepCount;
};

} // namespace spawnsan::simd

#pragma GCC visibility push(default)
extern "C" {

/// Just before `__spawnsan_simd_begin`.
void __spawnsan_simd_describe(const spawnsan::simd::Loop *loop) noexcept;
/// Keeps the checks of an intricate loop apart, and in order.
void __spawnsan_simd_step() noexcept;
}
#pragma GCC visibility pop
