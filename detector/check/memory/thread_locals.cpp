#include "detector/check/memory/thread_locals.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"
#include "detector/process/loaded_files.h"

#include <sys/mman.h>
#include <unistd.h>
#include <unordered_set>

namespace spawnsan {
namespace {

/// The table keeps a block that another thread has freed.
bool isMapped(const HeapBlock &block) {
  const std::uintptr_t page = block.start & -static_cast<std::uintptr_t>(getpagesize());
  return msync(reinterpret_cast<void *>(page), block.start + block.size - page, MS_ASYNC) == 0;
}

std::span<const std::uintptr_t> wordsIn(std::uintptr_t start, std::size_t size) {
  const std::uintptr_t first = (start + 7) / 8;
  const std::uintptr_t end = std::max(first, (start + size) / 8);
  return {reinterpret_cast<const std::uintptr_t *>(first * 8), end - first};
}

} // namespace

void ThreadLocals::setKey(unsigned key, const void *value) {
  if (key >= keyedValues_.size()) keyedValues_.resize(key + 1);
  keyedValues_[key] = value;
}

bool ThreadLocals::holds(const Conflict &conflict) {
  if (!isVariable(conflict.address)) {
    const auto block = detector_.heap().containing(conflict.address);
    if (!block || !(block->isThreadLocal || adoptAllFrom(containers_, true, *block) ||
                    adoptAllFrom(variablesAndKeys(), false, *block)))
      return false;
  }
  adoptPointees(conflict);
  return true;
}

bool ThreadLocals::isVariable(std::uintptr_t address) {
  if (contains(lastSegment_, address)) return true;
  for (const Bytes segment : threadLocalSegments())
    if (contains(segment, address)) lastSegment_ = segment;
  return contains(lastSegment_, address);
}

std::vector<ThreadLocals::Bytes> ThreadLocals::variablesAndKeys() const {
  std::vector<Bytes> roots = threadLocalSegments();
  roots.emplace_back(reinterpret_cast<const char *>(keyedValues_.data()),
                     std::span(keyedValues_).size_bytes());
  return roots;
}

bool ThreadLocals::mayOwn(const HeapBlock &block, bool isInContainer) const {
  const HotState &state = detector_.state();
  if (block.isThreadLocal || state.isParallel(block.allocation)) return true;
  return isInContainer && block.allocation != kNobody &&
         userLocationOf(state, block.allocation) != state.siteFor(block.allocation).location.get();
}

/// A container lets go of a block before it frees it, so the block is adopted while its pointer is in use.
void ThreadLocals::adoptPointees(const Conflict &conflict) {
  constexpr std::size_t kLargestContainer = 128;
  if (conflict.size > kLargestContainer) return;
  const bool isInContainer =
      std::ranges::any_of(containers_, [&](Bytes bytes) { return contains(bytes, conflict.address); });
  for (const std::uintptr_t word : wordsIn(conflict.address, conflict.size))
    if (const auto block = detector_.heap().startingAt(word); block && mayOwn(*block, isInContainer))
      detector_.heap().markThreadLocal(word);
}

/// Returns whether `sought` was among the blocks.
bool ThreadLocals::adoptAllFrom(std::vector<Bytes> roots, bool areContainers, const HeapBlock &sought) {
  HeapBlocks &heap = detector_.heap();
  // Such a block may have been aligned by hand.
  const bool isFromSibling = mayOwn(sought, false);
  std::unordered_set<std::uintptr_t> seen;
  for (std::size_t next = 0; next < roots.size(); ++next) {
    for (const std::uintptr_t word : wordsIn(addressOf(roots[next].data()), roots[next].size())) {
      const auto block = isFromSibling && word - sought.start < sought.size ? sought : heap.startingAt(word);
      if (!block || !mayOwn(*block, areContainers) || !seen.insert(block->start).second) continue;
      heap.markThreadLocal(block->start);
      if (block->start == sought.start) return true;
      if (isMapped(*block)) roots.emplace_back(reinterpret_cast<const char *>(block->start), block->size);
    }
  }
  return false;
}

} // namespace spawnsan

using namespace spawnsan;

void __spawnsan_thread_local_container(const char *variable, std::size_t size) noexcept {
  if (Checker *checker = activeChecker) checker->objects.threadLocals().addContainer({variable, size});
}

void __spawnsan_thread_local_block(const void *block) noexcept {
  if (Checker *checker = activeChecker; checker && checker->detector.heap().startingAt(addressOf(block)))
    checker->detector.heap().markThreadLocal(addressOf(block));
}
