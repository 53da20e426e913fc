// How compiled code describes a parallel loop to `__spawnsan_are_independent`.
#pragma once

#include <array>
#include <cstdint>

namespace spawnsan {

/// Holds all that one access in a loop's body can touch: `size` bytes at `start`, plus `step` for each
/// iteration before this one, plus a multiple of the stride of each serial loop around the access.
struct Reach {
  struct InnerLoop {
    std::int64_t stride;
    std::uint64_t mostRepeats;
  };

  std::uint64_t start;
  std::uint64_t size;
  std::uint64_t writes;
  std::int64_t step;
  std::array<InnerLoop, 2> inner;
};

} // namespace spawnsan
