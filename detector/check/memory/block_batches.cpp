#include "detector/check/memory/block_batches.h"

#include "detector/core/history/heap_blocks.h"
#include "runtime/platform/glibc_chunks.h"
#include "runtime/platform/libc.h"

#include <algorithm>

namespace spawnsan {
namespace {

constexpr std::size_t kSmallestBatch = std::size_t{64} << 10;
constexpr std::size_t kLargestBatch = std::size_t{4} << 20;

} // namespace

void BlockBatches::noteKept(const Site &allocation, std::size_t size) {
  if (size < HeapBlocks::kLarge) ++batches_[{&allocation, size}].keptCount;
}

void *BlockBatches::take(const Site &allocation, std::size_t size) {
  const auto found =
      size < HeapBlocks::kLarge ? batches_.find({&allocation, glibc::usableSizeFor(size)}) : batches_.end();
  if (found == batches_.end()) return nullptr;
  const std::size_t usableSize = found->first.second;
  auto &[keptCount, unused] = found->second;
  // A batch is never larger than what the site has left in the quarantine, which bounds the waste.
  if (unused.empty() && keptCount * usableSize >= kSmallestBatch) {
    unused.resize(std::min(keptCount, kLargestBatch / usableSize));
    for (void *&block : unused) block = __libc_malloc(usableSize);
    std::ranges::reverse(unused);
  }
  if (unused.empty()) return nullptr;
  void *block = unused.back();
  unused.pop_back();
  return block;
}

void BlockBatches::releaseAll() {
  for (const auto &entry : batches_)
    for (void *block : entry.second.unused) __libc_free(block);
  batches_.clear();
}

} // namespace spawnsan
