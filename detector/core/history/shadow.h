// Byte-exact shadow memory that adapts its grain to the program's accesses.
//
// The history of a byte is in exactly one cell: its line's summary while all of the line has one history, and
// otherwise in the plane of its word's grain, with a cell for every 1, 2, 4 or 8 bytes. The other planes hold
// kElsewhere for it. So an inlined check looks only at the plane of its own size, and at one cell there.
#pragma once

#include "detector/core/findings.h"
#include "detector/core/history/reservation.h"
#include "runtime/abi/hot_state.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <functional>
#include <map>
#include <memory_resource>
#include <span>
#include <vector>

namespace spawnsan {

/// Cells of 2^grain bytes each, for consecutive bytes. The first holds a history, and so do the others up to
/// the first that says kElsewhere or kSplit.
struct CellRun {
  std::span<Cell> cells;
  unsigned grain;
};

class Shadow {
public:
  explicit Shadow(HotState &state) : state_(state) {}

  /// A run that starts at `address` and does not pass `end`. A line that must be split gets `grain` if it
  /// can.
  [[gnu::always_inline]] CellRun runAt(std::uintptr_t address, std::uintptr_t end, unsigned grain) {
    assert(address < end && grain <= kWordBits);
    if (end - address >= kChunkSize && address % kChunkSize == 0 && !findChunk(address)) [[unlikely]]
      return wholeChunkAt(address);
    Chunk &chunk = chunkFor(address);
    const std::size_t size = std::min(end - address, kChunkSize - (address % kChunkSize));
    if (!chunk.isSplit(address)) {
      if (address % kLineSize == 0 && size >= kLineSize) return summariesAt(chunk, address, size / kLineSize);
      split(chunk, address, grain);
    }
    grain = chunk.grainAt(address);
    if (const unsigned allowed = grainAllowedBy(size < kWordSize ? address | size : address);
        allowed < grain) {
      grain = allowed;
      regrain(chunk, address, grain);
    }
    assert(size >> grain != 0 && chunk.holdsOnce(address));
    return {{chunk.cellFor(address, grain), size >> grain}, grain};
  }

  /// Gives the word of an aligned access of 2^grain bytes that grain, so that the next such check stays
  /// inline. Returns the access's cell, or null if bytes that would share a cell differ in their history.
  Cell *adapt(std::uintptr_t address, unsigned grain);

  /// Forgets the history of these bytes.
  void clear(std::uintptr_t address, std::size_t size);

  /// Gives the whole lines in a range one history, and frees the memory that held their own.
  void collapse(std::uintptr_t address, std::size_t size, Cell history);

  /// The cell that holds a byte's history.
  [[nodiscard]] Cell peek(std::uintptr_t address) const;

  /// Calls `visit` with spans that hold every cell in use, among others that hold kElsewhere.
  template <class Visit> void forEachCell(Visit &&visit) {
    for (auto &entry : collapsed_) visit(std::span(&entry.second, 1));
    for (const Reserved<Chunk> &chunk : chunks_) {
      for (std::uintptr_t line = 0; line < kChunkSize; line += kLineSize) {
        if (chunk->summaryFor(line).writer == kElsewhere) continue;
        if (!chunk->isSplit(line))
          visit(std::span(&chunk->summaryFor(line), 1));
        else
          for (unsigned grain = 0; grain <= kWordBits; ++grain)
            if (chunk->uses(line, grain)) visit(std::span(chunk->cellFor(line, grain), kLineSize >> grain));
      }
    }
  }

  /// Slower than that, but says whose history each is.
  void forEachHistory(const std::function<void(Bytes, Cell)> &visit);

  /// Where the cells are. Zeros there stand for no history.
  [[nodiscard]] std::vector<std::span<char>> reservations() const;

  /// How many summaries forEachCell() passes over.
  [[nodiscard]] std::size_t lineCount() const { return chunks_.size() * kLinesPerChunk; }

private:
  static constexpr std::uintptr_t kWordSize = 1U << kWordBits;
  static constexpr std::size_t kLinesPerChunk = kChunkSize / kLineSize;
  static constexpr std::size_t kCellsPerHugePage = platform::kHugePageSize / sizeof(Cell);
  static constexpr std::uint64_t kLowGrainBits = 0x5555555555555555;

  struct Chunk {
    std::array<Cell, kCellsPerChunk> cells;
    /// kElsewhere until a line is touched, and kSplit once the planes hold it.
    std::array<Cell, kLinesPerChunk> summaries;
    /// Two bits for each word of a split line.
    std::array<std::uint64_t, kLinesPerChunk> grains;
    /// How many cells of each huge page have been split into.
    std::array<std::size_t, kCellsPerChunk / kCellsPerHugePage> usedCells;
    alignas(platform::kPageSize) std::uintptr_t start; ///< No part of reservations().

    static std::size_t lineOf(std::uintptr_t address) { return address % kChunkSize / kLineSize; }
    static unsigned shiftFor(std::uintptr_t address) { return 2 * (address % kLineSize / kWordSize); }

    Cell &summaryFor(std::uintptr_t address) { return summaries[lineOf(address)]; }
    Cell *cellFor(std::uintptr_t address, unsigned grain) {
      return &cells[planeStart(grain) + (address % kChunkSize >> grain)];
    }
    [[nodiscard]] bool isSplit(std::uintptr_t address) const {
      return summaries[lineOf(address)].writer == kSplit;
    }
    [[nodiscard]] unsigned grainAt(std::uintptr_t address) const {
      return grains[lineOf(address)] >> shiftFor(address) & 3;
    }
    [[nodiscard]] bool uses(std::uintptr_t address, unsigned grain) const {
      const std::uint64_t difference = grains[lineOf(address)] ^ (grain * kLowGrainBits);
      return ((difference | difference >> 1) & kLowGrainBits) != kLowGrainBits;
    }
    /// Whether a byte of a split line has a history in the plane of its word's grain, and in no other.
    bool holdsOnce(std::uintptr_t address) {
      for (unsigned grain = 0; grain <= kWordBits; ++grain)
        if ((cellFor(address, grain)->writer != kElsewhere) != (grain == grainAt(address))) return false;
      return true;
    }
  };

  /// The coarsest grain at which `boundary` lies between two cells.
  static unsigned grainAllowedBy(std::uintptr_t boundary) { return std::countr_zero(boundary | kWordSize); }

  static CellRun summariesAt(Chunk &chunk, std::uintptr_t address, std::size_t count) {
    const std::span summaries(&chunk.summaryFor(address), count);
    for (Cell &summary : summaries) {
      if (summary.writer != kElsewhere) break;
      summary = kFresh;
    }
    return {summaries, kLineBits};
  }

  CellRun wholeChunkAt(std::uintptr_t address);
  static std::uintptr_t clearWords(Chunk &chunk, std::uintptr_t address, std::uintptr_t end);
  static void split(Chunk &chunk, std::uintptr_t address, unsigned grain);
  static void unsplit(Chunk &chunk, std::uintptr_t address);
  static bool regrain(Chunk &chunk, std::uintptr_t address, unsigned grain);

  [[nodiscard]] Chunk *findChunk(std::uintptr_t address) const {
    const std::intptr_t distance = state_.chunks[(address >> kChunkBits) % state_.chunks.size()];
    return distance != 0
               ? reinterpret_cast<Chunk *>(reinterpret_cast<std::intptr_t>(&state_.nowhere) + distance)
               : nullptr;
  }

  Chunk &chunkFor(std::uintptr_t address) {
    Chunk *chunk = findChunk(address);
    return chunk ? *chunk : addChunk(address);
  }

  Chunk &addChunk(std::uintptr_t address);
  void dropChunk(std::uintptr_t address);

  HotState &state_;
  std::vector<Reserved<Chunk>> chunks_;
  std::pmr::unsynchronized_pool_resource nodes_; ///< For the reason given in HeapBlocks.
  /// The chunks that have one history and no memory, by number.
  std::pmr::map<std::uintptr_t, Cell> collapsed_{&nodes_};
};

} // namespace spawnsan
