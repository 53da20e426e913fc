#include "detector/check/memory/unmapped_ranges.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"

#include <sys/mman.h>

namespace spawnsan {
namespace {

/// Forgets the mapping. Says whether it was a strand's temporary, by the argument in quarantine.h.
bool endsTemporary(Detector &detector, std::uintptr_t start, std::size_t size, Handle death) {
  const auto known = detector.heap().freed().mapped.extract(start);
  if (!known) return false;
  const NewMapping &mapping = known.mapped();
  return size <= mapping.size && !detector.heap().hasPublishedSince(mapping.publicationsBefore) &&
         detector.snapshotBags().shareBag(mapping.allocation, death);
}

} // namespace

bool UnmappedRanges::add(std::uintptr_t start, std::size_t size, Handle death) {
  constexpr std::size_t kSweepInterval = std::size_t{32} << 20;
  constexpr std::size_t kCostOfRange = 4096;
  if (bytesSinceSweep_ > kSweepInterval + (kCostOfRange * ranges_.size())) sweep();
  if (mmap(reinterpret_cast<void *>(start), size, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
    return false;
  ranges_[start + size] = {start, death};
  bytesSinceSweep_ += size;
  return true;
}

void UnmappedRanges::releaseAll() {
  release(0, ~std::size_t{0});
  detector_.heap().freed().mapped.clear();
}

void UnmappedRanges::erase(std::uintptr_t start, std::size_t size, bool unmaps) {
  const std::uintptr_t end = start + size;
  for (auto range = ranges_.upper_bound(start); range != ranges_.end() && range->second.start < end;) {
    const std::uintptr_t first = std::max(start, range->second.start);
    if (unmaps) munmap(reinterpret_cast<void *>(first), std::min(end, range->first) - first);
    if (range->second.start < start) ranges_[start] = range->second;
    if (range->first > end) {
      range->second.start = end;
      return;
    }
    range = ranges_.erase(range);
  }
}

/// Lets go of what can race no more, and joins neighbours that one line unmapped, whose shadow is then small.
void UnmappedRanges::sweep() {
  bytesSinceSweep_ = 0;
  const BagSnapshot bags = detector_.snapshotBags();
  const auto placeOf = [&](const UnmappedRange &range) {
    return userLocationOf(detector_.state(), range.death);
  };
  for (auto next = ranges_.begin(); next != ranges_.end();) {
    const auto entry = next++;
    auto &[end, range] = *entry;
    if (!bags.canRace(range.death)) {
      release(range.start, end - range.start);
    } else if (next != ranges_.end() && next->second.start == end &&
               bags.shareBag(range.death, next->second.death) && placeOf(range) == placeOf(next->second)) {
      next->second = {range.start, range.death};
      ranges_.erase(entry);
    } else if (!std::exchange(range.isCollapsed, true)) {
      detector_.collapse(range.start, end - range.start, range.death);
    }
  }
}

void unmaps(const void *start, std::size_t bytes) {
  Checker &checker = *activeChecker;
  Detector &detector = checker.detector;
  if (detector.isIdle() || bytes == 0) return;
  const bool wasTemporary = endsTemporary(detector, addressOf(start), bytes, checker.caller());
  detector.write(addressOf(start), bytes, checker.caller());
  UnmappedRanges &ranges = checker.quarantine.unmapped();
  ranges.forget(addressOf(start), bytes);
  if (!wasTemporary && detector.isCheckingEnabled() && !ranges.add(addressOf(start), bytes, checker.caller()))
    checker.reporter->cannotVouch("addresses that parallel code unmapped could not be held back from reuse; "
                                  "raise vm.max_map_count or 'ulimit -v'");
}

void asksForAddresses(const void *start, std::size_t bytes) {
  if (start) activeChecker->quarantine.unmapped().release(addressOf(start), bytes);
}

void takesAddresses(const void *start, std::size_t bytes, bool areNew) {
  Checker &checker = *activeChecker;
  if (checker.detector.isIdle()) return;
  checker.quarantine.unmapped().forget(addressOf(start), bytes);
  HeapBlocks &heap = checker.detector.heap();
  if (areNew) heap.freed().mapped[addressOf(start)] = {bytes, checker.caller(), heap.publications()};
}

} // namespace spawnsan
