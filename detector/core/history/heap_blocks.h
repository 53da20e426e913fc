// Where each live heap block starts, how large it is and which call allocated it.
#pragma once

#include "runtime/abi/handle.h"

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

namespace spawnsan {

struct HeapBlock {
  std::uintptr_t start;
  std::size_t size;
  Handle allocation;
  bool isFreed;               ///< Freed, but held back from reuse.
  bool isThreadLocal = false; ///< Found to belong to a thread-local variable.
};

/// Blocks are 16-byte aligned and start at least 32 bytes apart, as glibc's do.
class HeapBlocks {
public:
  void add(std::uintptr_t start, std::size_t size, Handle allocation) {
    if (size >= kLarge) {
      large_[start] = {start, size, allocation, false};
      return;
    }
    slotFor(start) = {allocation, static_cast<std::uint16_t>(size), start % kSpacing != 0, false, false};
  }

  /// Marks the block that starts there as freed, and returns it as it was.
  std::optional<HeapBlock> markFreed(std::uintptr_t start) {
    if (Slot &slot = slotFor(start); slot.allocation != 0) {
      const HeapBlock block{start, slot.size, slot.allocation, slot.isFreed};
      slot.isFreed = true;
      return block;
    }
    const auto found = large_.find(start);
    if (found == large_.end()) return std::nullopt;
    return HeapBlock{start, found->second.size, found->second.allocation,
                     std::exchange(found->second.isFreed, true)};
  }

  void remove(std::uintptr_t start) {
    if (Slot &slot = slotFor(start); slot.allocation != 0)
      slot = {};
    else
      large_.erase(start);
  }

  /// A block must start there.
  void markThreadLocal(std::uintptr_t start);

  [[nodiscard]] std::optional<HeapBlock> containing(std::uintptr_t address) const;
  [[nodiscard]] std::optional<HeapBlock> startingAt(std::uintptr_t address) const;

  template <class Visit> void forEachAllocation(Visit &&visit) {
    for (auto &entry : pages_)
      for (Slot &slot : *entry.second)
        if (slot.allocation != 0) visit(slot.allocation);
    for (auto &entry : large_) visit(entry.second.allocation);
  }

  /// How many slots forEachAllocation() passes over.
  [[nodiscard]] std::size_t slotCount() const {
    return (pages_.size() * std::tuple_size_v<Page>)+large_.size();
  }

private:
  static constexpr std::size_t kSpacing = 32;
  static constexpr std::size_t kLarge = std::size_t{1} << 14;
  static constexpr std::size_t kPageSpan = std::size_t{1} << 18;

  struct Slot {
    Handle allocation; ///< Zero if no block starts here.
    std::uint16_t size;
    bool startsHalfway;
    bool isFreed : 1;
    bool isThreadLocal : 1;
  };
  using Page = std::array<Slot, kPageSpan / kSpacing>;

  Slot &slotFor(std::uintptr_t start) {
    auto &[number, page] = recent_[start / kPageSpan % recent_.size()];
    if (!page || number != start / kPageSpan) {
      number = start / kPageSpan;
      page = &pageNumbered(number);
    }
    return (*page)[start % kPageSpan / kSpacing];
  }

  Page &pageNumbered(std::uintptr_t number);

  std::unordered_map<std::uintptr_t, std::unique_ptr<Page>> pages_;
  std::array<std::pair<std::uintptr_t, Page *>, 1024> recent_{};
  std::map<std::uintptr_t, HeapBlock> large_;
};

} // namespace spawnsan
