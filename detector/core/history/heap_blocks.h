// Where each heap block starts, how large it is and which call allocated it.
#pragma once

#include "detector/core/history/freed_blocks.h"

#include <array>
#include <functional>
#include <map>
#include <memory_resource>
#include <optional>
#include <unordered_map>
#include <utility>

namespace spawnsan {

struct HeapBlock {
  std::uintptr_t start;
  std::size_t size;
  Handle allocation;
  bool isFreed; ///< Freed, but held back from reuse.
  std::uint32_t publicationsBefore = 0;
  std::uint64_t resizedAt = 0; ///< The stretch in which realloc last returned it, if it is large.
};

/// Blocks are 16-byte aligned and start at least 32 bytes apart, as glibc's do.
class HeapBlocks {
public:
  static constexpr std::size_t kLarge = std::size_t{1} << 14;

  void add(std::uintptr_t start, std::size_t size, Handle allocation) {
    add({start, size, allocation, false, publications_});
  }
  void add(const HeapBlock &block) {
    if (block.size >= kLarge)
      large_[block.start] = block;
    else
      *findSlot(block.start, /*makesPage=*/true) = {block.allocation, block.publicationsBefore,
                                                    static_cast<std::uint16_t>(block.size),
                                                    block.start % kSpacing != 0, block.isFreed};
  }

  /// Marks the block that starts there as freed, and returns it as it was.
  std::optional<HeapBlock> markFreed(std::uintptr_t start) {
    if (Slot *slot = findSlot(start); slot && slot->allocation != 0) {
      const HeapBlock block = slot->blockAt(start);
      slot->isFreed = true;
      return block;
    }
    HeapBlock *large = findLarge(start);
    if (!large) return std::nullopt;
    const HeapBlock block = *large;
    large->isFreed = true;
    return block;
  }

  void remove(std::uintptr_t start) {
    if (Slot *slot = findSlot(start); slot && slot->allocation != 0)
      *slot = {};
    else
      large_.erase(start);
  }

  /// Frees the tables of a range in which no small block starts.
  void trim(std::uintptr_t start, std::size_t size);

  [[nodiscard]] std::optional<HeapBlock> containing(std::uintptr_t address) const;
  [[nodiscard]] std::optional<HeapBlock> startingAt(std::uintptr_t address) const;
  HeapBlock *findLarge(std::uintptr_t start) {
    const auto found = large_.find(start);
    return found != large_.end() ? &found->second : nullptr;
  }

  /// The running strand does something that can give an address to a parallel strand without a race, such as
  /// an atomic write or a write under a lock. Any live block may be the one.
  void publish() {
    if (publications_ != kCountless) ++publications_;
    ++stretch_;
  }
  [[nodiscard]] std::uint32_t publications() const { return publications_; }
  [[nodiscard]] bool hasPublishedSince(std::uint32_t publicationsBefore) const {
    return publicationsBefore != publications_ || publications_ == kCountless;
  }

  void switchStrands() { ++stretch_; }
  /// While this stays the same, one strand runs and publishes nothing.
  [[nodiscard]] std::uint64_t stretch() const { return stretch_; }

  FreedBlocks &freed() { return freed_; }

  void forEachBlock(const std::function<void(const HeapBlock &)> &visit) const;

  template <class Visit> void forEachHandle(Visit &&visit) {
    for (auto &entry : pages_)
      for (Slot &slot : entry.second)
        if (slot.allocation != 0) visit(slot.allocation);
    for (auto &entry : large_) visit(entry.second.allocation);
    freed_.forEachHandle(visit);
  }

  /// About how many places forEachHandle() passes over.
  [[nodiscard]] std::size_t slotCount() const {
    return (pages_.size() * std::tuple_size_v<Page>)+large_.size();
  }

private:
  static constexpr std::size_t kSpacing = 32;
  static constexpr std::size_t kPageSpan = std::size_t{1} << 18;
  static constexpr std::uint32_t kCountless = ~0U;

  struct Slot {
    Handle allocation; ///< Zero if no block starts here.
    std::uint32_t publicationsBefore;
    std::uint16_t size;
    bool startsHalfway;
    bool isFreed;

    [[nodiscard]] HeapBlock blockAt(std::uintptr_t start) const {
      return {start, size, allocation, isFreed, publicationsBefore};
    }
  };
  using Page = std::array<Slot, kPageSpan / kSpacing>;

  Slot *findSlot(std::uintptr_t start, bool makesPage = false) {
    auto &[number, page] = recent_[start / kPageSpan % recent_.size()];
    if (!page || number != start / kPageSpan) {
      number = start / kPageSpan;
      page = pageNumbered(number, makesPage);
    }
    return page ? &(*page)[start % kPageSpan / kSpacing] : nullptr;
  }

  Page *pageNumbered(std::uintptr_t number, bool makesPage);

  /// Nodes from malloc would lie between the program's blocks, and keep dead neighbours from being joined.
  std::pmr::unsynchronized_pool_resource nodes_{{.largest_required_pool_block = 2 * sizeof(Page)}};
  std::pmr::unordered_map<std::uintptr_t, Page> pages_{&nodes_};
  std::array<std::pair<std::uintptr_t, Page *>, 1024> recent_{};
  std::pmr::map<std::uintptr_t, HeapBlock> large_{&nodes_};
  FreedBlocks freed_;
  std::uint32_t publications_ = 0;
  std::uint64_t stretch_ = 1;
};

} // namespace spawnsan
