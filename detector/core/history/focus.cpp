#include "detector/core/history/focus.h"

namespace spawnsan {
namespace {

std::uintptr_t endOfChunk(std::uintptr_t address) { return (address | (kChunkSize - 1)) + 1; }

} // namespace

std::span<std::uint8_t> Focus::partOf(Granules &granules, Bytes bytes) {
  const std::size_t last = granuleOf(std::min(bytes.end, endOfChunk(bytes.begin)) - 1);
  return std::span(granules).first(last + 1).subspan(granuleOf(bytes.begin));
}

void Focus::add(Bytes bytes, Kinds kinds) {
  for (; bytes.begin < bytes.end; bytes.begin = endOfChunk(bytes.begin)) {
    Granules *&granules = (*byChunk_)[chunkOf(bytes.begin)];
    if (!granules) granules = chunks_.emplace_back(reserve<Granules>()).get();
    for (std::uint8_t &granule : partOf(*granules, bytes)) granule |= kinds;
  }
}

bool Focus::coversAnyOf(Bytes bytes, bool writes) const {
  std::uint8_t kinds = 0;
  for (; bytes.begin < bytes.end; bytes.begin = endOfChunk(bytes.begin))
    if (Granules *granules = (*byChunk_)[chunkOf(bytes.begin)])
      for (const std::uint8_t granule : partOf(*granules, bytes)) kinds |= granule;
  return (kinds & (writes ? Writes : Reads)) != 0;
}

} // namespace spawnsan
