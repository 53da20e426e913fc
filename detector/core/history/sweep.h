// The rule of SP-bags for cells without a conflict, one at a time and in bulk.
#pragma once

#include "runtime/abi/hot_state.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <span>

namespace spawnsan {

/// Whether an inlined check could handle these bytes with one cell.
constexpr bool isScalar(std::uintptr_t address, std::size_t size) {
  return size - 1 < 8 && ((address | size) & (size - 1)) == 0;
}

/// The rule in its plainest form: what an access leaves in a cell, or nothing if the cell conflicts, holds
/// a tag or needs a second reader. Builds with assertions compare each faster form with it.
inline std::optional<Cell> afterAccess(const HotState &state, Cell cell, Handle handle, bool writes) {
  if (state.isParallel(cell.writer)) return std::nullopt;
  if (writes && state.isParallel(cell.reader)) return std::nullopt;
  if (writes) return Cell{handle, cell.reader};
  if (state.mayBeJoinedFirst(cell.reader)) return std::nullopt;
  // Any other parallel reader stays so for at least as long as this one will be.
  return state.isParallel(cell.reader) ? cell : Cell{cell.writer, handle};
}

/// Records an access in a cell. Fails, and changes nothing, where afterAccess() does.
template <bool kWrites>
[[gnu::always_inline]] inline bool record(const HotState &state, Cell &cell, Handle handle) {
  [[maybe_unused]] const Cell before = cell;
  const Handle reader = cell.reader;
  const bool readerIsParallel = state.isParallel(reader);
  if (state.isParallel(cell.writer) || (kWrites ? readerIsParallel : state.mayBeJoinedFirst(reader)))
      [[unlikely]] {
    assert(!afterAccess(state, before, handle, kWrites));
    return false;
  }
  if (kWrites)
    cell.writer = handle;
  else
    cell.reader = __builtin_unpredictable(readerIsParallel) ? reader : handle;
  assert(cell == afterAccess(state, before, handle, kWrites));
  return true;
}

inline constexpr std::size_t kFew = 4;

/// The same for all or none of kFew cells, or of those up to `last`. Taking `last` again in place of those
/// beyond it spares a branch that no processor could predict.
template <bool kWrites>
[[gnu::always_inline]] inline bool recordFew(const HotState &state, Cell *first, Cell *last, Handle handle) {
  std::array<Cell *, kFew> cells{};
  std::array<Handle, kFew> readers{};
  const std::uint8_t keepsEveryReader = state.header.keepsEveryReader ? 1 : 0;
  std::uint8_t conflicts = 0;
#pragma unroll
  for (std::size_t index = 0; index < kFew; ++index) {
    const Cell &cell = *(cells[index] = index == 0 ? first : std::min(first + index, last));
    const std::uint8_t readerIsParallel = state.parallel[recordOf(cell.reader)];
    conflicts |= state.parallel[recordOf(cell.writer)] |
                 (kWrites ? readerIsParallel : readerIsParallel & keepsEveryReader);
    readers[index] = __builtin_unpredictable(readerIsParallel != 0) ? cell.reader : handle;
  }
  assert((conflicts == 0) == std::all_of(first, std::min(first + kFew, last + 1), [&](Cell cell) {
           return afterAccess(state, cell, handle, kWrites).has_value();
         }));
  if (conflicts != 0) [[unlikely]]
    return false;
#pragma unroll
  for (std::size_t index = 0; index < kFew; ++index) {
    [[maybe_unused]] const Cell before = *cells[index];
    (kWrites ? cells[index]->writer : cells[index]->reader) = kWrites ? handle : readers[index];
    assert(*cells[index] == afterAccess(state, before, handle, kWrites));
  }
  return true;
}

/// Records an access in cell after cell until that fails. Returns how many it got through.
using Sweep = std::size_t (*)(const HotState &state, std::span<Cell> cells, Handle handle);

struct Sweeps {
  Sweep read;
  Sweep write;
};

Sweeps portableSweeps();
/// With the vector instructions of this processor.
Sweeps fastestSweeps();

} // namespace spawnsan
