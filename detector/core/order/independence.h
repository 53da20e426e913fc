// Shows from their addresses alone that no two iterations of a parallel loop conflict.
#pragma once

#include <array>
#include <cstdint>
#include <span>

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

/// For iterations 0 to `last`. False is always a safe answer.
bool areIndependent(std::span<const Reach> reaches, std::uint64_t last);

} // namespace spawnsan
