#include "detector/core/history/heap_blocks.h"

namespace spawnsan {

std::optional<HeapBlock> HeapBlocks::containing(std::uintptr_t address) const {
  if (const auto after = large_.upper_bound(address); after != large_.begin())
    if (const HeapBlock &block = std::prev(after)->second; address - block.start < block.size) return block;

  auto page = pages_.end();
  for (std::uintptr_t at = address & -kSpacing; at != 0 && address - at < kLarge + kSpacing; at -= kSpacing) {
    if (page == pages_.end() || page->first != at / kPageSpan) page = pages_.find(at / kPageSpan);
    if (page == pages_.end()) {
      at = std::max(at & -kPageSpan, kSpacing);
      continue;
    }
    const Slot &slot = (*page->second)[at % kPageSpan / kSpacing];
    const std::uintptr_t start = at + (slot.startsHalfway ? kSpacing / 2 : 0);
    if (slot.allocation == 0 || start > address) continue;
    if (address - start >= slot.size) break;
    return HeapBlock{start, slot.size, slot.allocation, slot.isFreed, slot.isThreadLocal};
  }
  return std::nullopt;
}

std::optional<HeapBlock> HeapBlocks::startingAt(std::uintptr_t address) const {
  if (const auto found = large_.find(address); found != large_.end()) return found->second;
  const auto page = pages_.find(address / kPageSpan);
  if (page == pages_.end()) return std::nullopt;
  const Slot &slot = (*page->second)[address % kPageSpan / kSpacing];
  if (slot.allocation == 0 || address % kSpacing != (slot.startsHalfway ? kSpacing / 2 : 0))
    return std::nullopt;
  return HeapBlock{address, slot.size, slot.allocation, slot.isFreed, slot.isThreadLocal};
}

void HeapBlocks::markThreadLocal(std::uintptr_t start) {
  if (const auto found = large_.find(start); found != large_.end())
    found->second.isThreadLocal = true;
  else
    slotFor(start).isThreadLocal = true;
}

HeapBlocks::Page &HeapBlocks::pageNumbered(std::uintptr_t number) {
  std::unique_ptr<Page> &page = pages_[number];
  if (!page) page = std::make_unique<Page>();
  return *page;
}

} // namespace spawnsan
