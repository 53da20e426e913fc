// Holds freed blocks back from reuse, so that a parallel access to one still finds the free in its history.
#pragma once

#include "detector/core/history/heap_blocks.h"
#include "runtime/platform/libc.h"

#include <deque>

namespace spawnsan {

class Quarantine {
public:
  static constexpr std::size_t kLimit = std::size_t{32} << 20;

  explicit Quarantine(HeapBlocks &heap) : heap_(heap) {}

  /// The newest block stays, whatever its size.
  void add(std::uintptr_t start, std::size_t size) {
    const std::size_t cost = size + kOverhead;
    while (!blocks_.empty() && held_ + cost > kLimit) releaseOldest();
    blocks_.push_back({start, cost});
    held_ += cost;
  }

  void releaseAll() {
    while (!blocks_.empty()) releaseOldest();
  }

private:
  static constexpr std::size_t kOverhead = 32;

  struct Block {
    std::uintptr_t start;
    std::size_t cost;
  };

  void releaseOldest() {
    const Block block = blocks_.front();
    blocks_.pop_front();
    held_ -= block.cost;
    heap_.remove(block.start);
    __libc_free(reinterpret_cast<void *>(block.start));
  }

  HeapBlocks &heap_;
  std::deque<Block> blocks_;
  std::size_t held_ = 0;
};

} // namespace spawnsan
