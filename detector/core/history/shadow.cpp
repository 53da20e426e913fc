#include "detector/core/history/shadow.h"

namespace spawnsan {

Cell *Shadow::adapt(std::uintptr_t address, unsigned grain) {
  assert(grain <= kWordBits && address % (1U << grain) == 0);
  Chunk &chunk = chunkFor(address);
  if (!chunk.isSplit(address)) split(chunk, address, grain);
  assert(chunk.holdsOnce(address));
  return chunk.grainAt(address) == grain || regrain(chunk, address, grain) ? chunk.cellFor(address, grain)
                                                                           : nullptr;
}

/// For as long as the words are in split lines, and end in whole cells. Returns where it stopped.
inline std::uintptr_t Shadow::clearWords(Chunk &chunk, std::uintptr_t address, std::uintptr_t end) {
  while (address < end && chunk.isSplit(address)) {
    const std::uintptr_t stop = std::min(end & -kWordSize, (address | (kLineSize - 1)) + 1);
    std::uint64_t grains = chunk.grains[Chunk::lineOf(address)] >> Chunk::shiftFor(address);
    if (address == stop) {
      if ((grains & 3) > grainAllowedBy(end)) break;
#pragma nounroll
      for (; address < end; address += 1U << (grains & 3)) *chunk.cellFor(address, grains & 3) = kFresh;
    }
    for (; address < stop; address += kWordSize, grains >>= 2) {
      if ((grains & 3) == kWordBits)
        *chunk.cellFor(address, kWordBits) = kFresh;
      else if ((grains & 3) == 2)
        std::fill_n(chunk.cellFor(address, 2), 2, kFresh);
      else if ((grains & 3) == 1)
        std::fill_n(chunk.cellFor(address, 1), 4, kFresh);
      else
        std::fill_n(chunk.cellFor(address, 0), 8, kFresh);
    }
  }
  return address;
}

void Shadow::clear(std::uintptr_t address, std::size_t size) {
  // A small object is likely to be used as its predecessor was, so its lines keep their grains.
  constexpr std::size_t kLarge = 16 * kLineSize;

  const std::uintptr_t end = address + size;
  if (Chunk *chunk = findChunk(address);
      chunk && size <= kLineSize && address % kWordSize == 0 && (address % kChunkSize) + size <= kChunkSize)
    address = clearWords(*chunk, address, end);
  while (address < end) {
    Chunk *chunk = findChunk(address);
    if (!chunk && address % kChunkSize == 0 && end - address >= kChunkSize)
      collapsed_.erase(address >> kChunkBits);
    if (!chunk && collapsed_.contains(address >> kChunkBits)) chunk = &addChunk(address);
    const std::uintptr_t stop = std::min(end, (address | ((chunk ? kLineSize : kChunkSize) - 1)) + 1);
    if (!chunk || chunk->summaryFor(address).writer == kElsewhere || chunk->summaryFor(address) == kFresh) {
      address = stop;
    } else if (stop - address == kLineSize && (size >= kLarge || !chunk->isSplit(address))) {
      unsplit(*chunk, address);
      address = stop;
    } else {
      const auto [cells, grain] = runAt(address, stop, kWordBits);
      for (Cell &cell : cells) {
        if (cell.writer == kElsewhere) break;
        cell = kFresh;
        address += 1U << grain;
      }
    }
  }
}

void Shadow::collapse(std::uintptr_t address, std::size_t size, Cell history) {
  const std::uintptr_t end = (address + size) & -kLineSize;
  for (std::uintptr_t start = (address + kLineSize - 1) & -kLineSize, stop = 0; start < end; start = stop) {
    stop = std::min(end, (start | (kChunkSize - 1)) + 1);
    if (stop - start == kChunkSize) {
      dropChunk(start);
      collapsed_[start >> kChunkBits] = history;
      continue;
    }
    Chunk &chunk = chunkFor(start);
    bool wasSplit = false;
    for (std::uintptr_t line = start; line < stop; line += kLineSize) {
      wasSplit |= chunk.isSplit(line);
      unsplit(chunk, line);
      chunk.summaryFor(line) = history;
    }
    if (!wasSplit) continue;
    discardPages(reinterpret_cast<std::uintptr_t>(&chunk.grains[Chunk::lineOf(start)]),
                 (stop - start) / kLineSize * sizeof(std::uint64_t));
    for (unsigned grain = 0; grain <= kWordBits; ++grain)
      discardPages(reinterpret_cast<std::uintptr_t>(chunk.cellFor(start, grain)),
                   ((stop - start) >> grain) * sizeof(Cell));
  }
}

void Shadow::forEachHistory(const std::function<void(Bytes, Cell)> &visit) {
  for (const auto &[number, history] : collapsed_)
    visit({number << kChunkBits, (number + 1) << kChunkBits}, history);
  for (const Reserved<Chunk> &chunk : chunks_) {
    for (std::uintptr_t address = chunk->start, size = 0; address != chunk->start + kChunkSize;
         address += size) {
      const bool isSplit = chunk->isSplit(address);
      const unsigned grain = isSplit ? chunk->grainAt(address) : kLineBits;
      const Cell history = isSplit ? *chunk->cellFor(address, grain) : chunk->summaryFor(address);
      size = std::size_t{1} << grain;
      if (history.writer != kElsewhere && history != kFresh) visit({address, address + size}, history);
    }
  }
}

std::vector<std::span<char>> Shadow::reservations() const {
  std::vector<std::span<char>> all;
  all.reserve(chunks_.size());
  for (const Reserved<Chunk> &chunk : chunks_)
    all.emplace_back(reinterpret_cast<char *>(chunk.get()), offsetof(Chunk, start));
  return all;
}

Cell Shadow::peek(std::uintptr_t address) const {
  Chunk *chunk = findChunk(address);
  if (const auto whole = chunk ? collapsed_.end() : collapsed_.find(address >> kChunkBits);
      whole != collapsed_.end())
    return whole->second;
  if (!chunk || chunk->summaryFor(address).writer == kElsewhere) return kFresh;
  return chunk->isSplit(address) ? *chunk->cellFor(address, chunk->grainAt(address))
                                 : chunk->summaryFor(address);
}

/// A large mapping that is barely touched then costs next to nothing when it is filled or freed.
CellRun Shadow::wholeChunkAt(std::uintptr_t address) {
  return {{&collapsed_.try_emplace(address >> kChunkBits, kFresh).first->second, 1}, kChunkBits};
}

void Shadow::split(Chunk &chunk, std::uintptr_t address, unsigned grain) {
  assert(!chunk.isSplit(address));
  Cell &summary = chunk.summaryFor(address);
  const std::span cells(chunk.cellFor(address & -kLineSize, grain), kLineSize >> grain);
  std::ranges::fill(cells, summary.writer == kElsewhere ? kFresh : summary);

  constexpr std::size_t kWorthAHugePage = kCellsPerHugePage / 16;
  std::size_t &used = chunk.usedCells[(cells.data() - chunk.cells.data()) / kCellsPerHugePage];
  used += cells.size();
  if (used == kWorthAHugePage) useHugePage(cells.data());
  summary = {kSplit, 0};
  chunk.grains[Chunk::lineOf(address)] = grain * kLowGrainBits;
}

void Shadow::unsplit(Chunk &chunk, std::uintptr_t address) {
  assert(address % kLineSize == 0);
  if (chunk.isSplit(address))
    for (unsigned grain = 0; grain <= kWordBits; ++grain)
      if (chunk.uses(address, grain)) std::fill_n(chunk.cellFor(address, grain), kLineSize >> grain, Cell{});
  chunk.summaryFor(address) = {};
}

bool Shadow::regrain(Chunk &chunk, std::uintptr_t address, unsigned grain) {
  const unsigned oldGrain = chunk.grainAt(address);
  assert(chunk.isSplit(address) && grain != oldGrain);
  Cell *from = chunk.cellFor(address & -kWordSize, oldGrain);
  Cell *to = chunk.cellFor(address & -kWordSize, grain);
  const unsigned oldCount = kWordSize >> oldGrain;

  if (grain > oldGrain)
    for (unsigned cell = 1; cell < oldCount; ++cell)
      if (cell % (1U << (grain - oldGrain)) != 0 && from[cell] != from[cell - 1]) return false;
  for (unsigned cell = 0; cell < kWordSize >> grain; ++cell) to[cell] = from[cell << grain >> oldGrain];
  std::fill_n(from, oldCount, Cell{});
  chunk.grains[Chunk::lineOf(address)] ^= std::uint64_t{grain ^ oldGrain} << Chunk::shiftFor(address);
  assert(chunk.holdsOnce(address));
  return true;
}

Shadow::Chunk &Shadow::addChunk(std::uintptr_t address) {
  assert(!findChunk(address));
  Chunk &chunk = *chunks_.emplace_back(reserve<Chunk>());
  chunk.start = address & -kChunkSize;
  state_.chunks[(address >> kChunkBits) % state_.chunks.size()] =
      reinterpret_cast<std::intptr_t>(&chunk) - reinterpret_cast<std::intptr_t>(&state_.nowhere);
  if (const auto whole = collapsed_.extract(address >> kChunkBits)) chunk.summaries.fill(whole.mapped());
  return chunk;
}

void Shadow::dropChunk(std::uintptr_t address) {
  const Chunk *chunk = findChunk(address);
  if (!chunk) return;
  state_.chunks[(address >> kChunkBits) % state_.chunks.size()] = 0;
  std::erase_if(chunks_, [&](const Reserved<Chunk> &each) { return each.get() == chunk; });
}

} // namespace spawnsan
