// The rule of SP-bags for cells without a conflict, one at a time and in bulk.
#pragma once

#include "runtime/abi/hot_state.h"

#include <span>

namespace spawnsan {

/// Whether an inlined check could handle these bytes with one cell.
constexpr bool isScalar(std::uintptr_t address, std::size_t size) {
  return size - 1 < 8 && ((address | size) & (size - 1)) == 0;
}

/// Records an access in a cell. Fails, and changes nothing, if the cell conflicts or holds a tag.
template <bool kWrites>
[[gnu::always_inline]] inline bool record(const HotState &state, Cell &cell, Handle handle) {
  const Handle reader = cell.reader;
  const bool readerIsParallel = state.isParallel(reader);
  if (state.isParallel(cell.writer) || (kWrites && readerIsParallel)) [[unlikely]]
    return false;
  if (kWrites)
    cell.writer = handle;
  else
    cell.reader = __builtin_unpredictable(readerIsParallel) ? reader : handle;
  return true;
}

inline constexpr std::size_t kFew = 4;

/// The same for all or none of kFew cells, or of those up to `last`. Taking `last` again in place of those
/// beyond it spares a branch that no processor could predict.
template <bool kWrites>
[[gnu::always_inline]] inline bool recordFew(const HotState &state, Cell *first, Cell *last, Handle handle) {
  std::array<Cell *, kFew> cells{};
  std::array<Handle, kFew> readers{};
  std::uint8_t conflicts = 0;
#pragma unroll
  for (std::size_t index = 0; index < kFew; ++index) {
    const Cell &cell = *(cells[index] = index == 0 ? first : std::min(first + index, last));
    const std::uint8_t readerIsParallel = state.parallel[recordOf(cell.reader)];
    conflicts |= state.parallel[recordOf(cell.writer)] | (kWrites ? readerIsParallel : 0);
    readers[index] = __builtin_unpredictable(readerIsParallel != 0) ? cell.reader : handle;
  }
  if (conflicts != 0) [[unlikely]]
    return false;
#pragma unroll
  for (std::size_t index = 0; index < kFew; ++index)
    (kWrites ? cells[index]->writer : cells[index]->reader) = kWrites ? handle : readers[index];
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
