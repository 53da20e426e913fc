// The bytes to which checking is narrowed, when a copy of the process looks for conflicts on a few objects.
#pragma once

#include "detector/core/findings.h"
#include "detector/core/history/reservation.h"
#include "runtime/abi/hot_state.h"

#include <vector>

namespace spawnsan {

class Focus {
public:
  /// Heap blocks start at multiples of this, so none is in focus for its neighbour's sake.
  static constexpr std::size_t kGranule = 16;

  /// Which accesses to some bytes matter.
  enum Kinds : std::uint8_t { Writes = 1, Reads = 2, All = Writes | Reads };
  static Kinds conflictingWith(bool writes) { return writes ? All : Writes; }

  void add(Bytes bytes, Kinds kinds);

  [[nodiscard]] bool covers(Bytes bytes, bool writes) const {
    if (bytes.end - bytes.begin - 1 >= kGranule) return coversAnyOf(bytes, writes);
    return covers(bytes.begin, writes) || covers(bytes.end - 1, writes);
  }
  /// The same for an access within one granule.
  [[nodiscard]] bool covers(std::uintptr_t address, bool writes) const {
    const Granules *granules = (*byChunk_)[chunkOf(address)];
    return granules && ((*granules)[granuleOf(address)] & (writes ? Writes : Reads)) != 0;
  }

private:
  using Granules = std::array<std::uint8_t, kChunkSize / kGranule>;
  using Table = std::array<Granules *, std::size_t{1} << (kAddressBits - kChunkBits)>;

  static std::size_t chunkOf(std::uintptr_t address) {
    return (address >> kChunkBits) % std::tuple_size_v<Table>;
  }
  static std::size_t granuleOf(std::uintptr_t address) { return address % kChunkSize / kGranule; }
  [[nodiscard]] bool coversAnyOf(Bytes bytes, bool writes) const;
  /// Those of the first byte's chunk.
  static std::span<std::uint8_t> partOf(Granules &granules, Bytes bytes);

  Reserved<Table> byChunk_ = reserve<Table>();
  std::vector<Reserved<Granules>> chunks_;
};

} // namespace spawnsan
