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
    const Slot &slot = page->second[at % kPageSpan / kSpacing];
    const std::uintptr_t start = at + (slot.startsHalfway ? kSpacing / 2 : 0);
    if (slot.allocation == 0 || start > address) continue;
    if (address - start >= slot.size) break;
    return slot.blockAt(start);
  }
  return std::nullopt;
}

std::optional<HeapBlock> HeapBlocks::startingAt(std::uintptr_t address) const {
  if (const auto found = large_.find(address); found != large_.end()) return found->second;
  const auto page = pages_.find(address / kPageSpan);
  if (page == pages_.end()) return std::nullopt;
  const Slot &slot = page->second[address % kPageSpan / kSpacing];
  if (slot.allocation == 0 || address % kSpacing != (slot.startsHalfway ? kSpacing / 2 : 0))
    return std::nullopt;
  return slot.blockAt(address);
}

void HeapBlocks::forEachBlock(const std::function<void(const HeapBlock &)> &visit) const {
  for (const auto &[number, page] : pages_)
    for (std::uintptr_t at = number * kPageSpan; const Slot &slot : page) {
      if (slot.allocation != 0) visit(slot.blockAt(at + (slot.startsHalfway ? kSpacing / 2 : 0)));
      at += kSpacing;
    }
  for (const auto &[start, block] : large_) visit(block);
}

void HeapBlocks::trim(std::uintptr_t start, std::size_t size) {
  for (std::uintptr_t number = (start + kPageSpan - 1) / kPageSpan; number < (start + size) / kPageSpan;
       ++number)
    if (pages_.erase(number) != 0) recent_[number % recent_.size()] = {};
}

HeapBlocks::Page *HeapBlocks::pageNumbered(std::uintptr_t number, bool makesPage) {
  if (const auto found = pages_.find(number); found != pages_.end()) return &found->second;
  return makesPage ? &pages_[number] : nullptr;
}

} // namespace spawnsan
