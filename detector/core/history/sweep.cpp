#include "detector/core/history/sweep.h"

#include "runtime/platform/processor.h"

#include <bit>
#include <cstring>
#include <vector>

namespace spawnsan {
namespace {

constexpr std::size_t kLanes = 4;
using Lanes = std::uint64_t __attribute__((vector_size(kLanes * sizeof(Cell))));

[[gnu::always_inline]] inline bool allEqual(const Cell *cells, Cell value) {
  Lanes lanes;
  std::memcpy(&lanes, cells, sizeof lanes);
  return __builtin_reduce_or(lanes ^ std::bit_cast<std::uint64_t>(value)) == 0;
}

[[gnu::always_inline]] inline void setAll(Cell *cells, Cell value) {
  const Lanes lanes = Lanes{} + std::bit_cast<std::uint64_t>(value);
  std::memcpy(cells, &lanes, sizeof lanes);
}

/// Neighbours mostly share a history, so one verdict serves for a run of them.
template <bool kWrites>
[[gnu::always_inline]] inline std::size_t sweepByRuns(const HotState &state, std::span<Cell> cells,
                                                      Handle handle) {
  Cell *at = cells.data();
  Cell *const end = at + cells.size();
  const auto hasLanes = [&] { return end - at >= static_cast<std::ptrdiff_t>(kLanes); };

  while (hasLanes()) {
    const Cell history = *at;
    if (!allEqual(at, history)) {
      for (const Cell *stop = at + kLanes; at != stop; ++at)
        if (!record<kWrites>(state, *at, handle)) return at - cells.data();
      continue;
    }
    Cell next = history;
    if (!record<kWrites>(state, next, handle)) return at - cells.data();
    do {
      if (next != history) setAll(at, next);
      at += kLanes;
    } while (hasLanes() && allEqual(at, history));
  }
  while (at != end && record<kWrites>(state, *at, handle)) ++at;
  return at - cells.data();
}

template <bool kWrites>
[[gnu::always_inline]] inline std::size_t sweep(const HotState &state, std::span<Cell> cells, Handle handle) {
#ifndef NDEBUG
  std::vector<Cell> expected;
  for (const Cell cell : cells) {
    const std::optional<Cell> next = afterAccess(state, cell, handle, kWrites);
    if (!next) break;
    expected.push_back(*next);
  }
#endif
  const std::size_t done = sweepByRuns<kWrites>(state, cells, handle);
  assert(std::ranges::equal(cells.first(done), expected));
  return done;
}

template <bool kWrites>
SPAWNSAN_WIDE_VECTORS std::size_t wideSweep(const HotState &state, std::span<Cell> cells, Handle handle) {
  return sweep<kWrites>(state, cells, handle);
}

} // namespace

Sweeps portableSweeps() { return {sweep<false>, sweep<true>}; }

Sweeps fastestSweeps() {
  return platform::hasWideVectors() ? Sweeps{wideSweep<false>, wideSweep<true>} : portableSweeps();
}

} // namespace spawnsan
