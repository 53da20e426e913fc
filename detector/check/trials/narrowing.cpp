#include "detector/check/trials/narrowing.h"

namespace spawnsan {

SearchFocus::SearchFocus(Detector &detector, Objects &objects, const std::set<DoubtKey> &sought)
    : objects_(objects) {
  std::set<const void *> allocators;
  for (const DoubtKey &key : sought) {
    if (key.object.storage == report::Storage::Heap)
      allocators.insert(key.object.origin.front());
    else if (const std::optional<Bytes> global = objects.globalFor(key.object))
      focus_.add(*global, Focus::All);
    else
      return;
  }
  allocators_ = std::move(allocators);
  if (!allocators_.empty()) detector.heap().forEachBlock([&](const HeapBlock &block) { noteBlock(block); });
  detector.setFocus(&focus_);
}

void SearchFocus::noteBlock(const HeapBlock &block) {
  if (!allocators_.empty() && allocators_.contains(objects_.keyOfBlock(block.allocation).origin.front()))
    focus_.add({block.start, block.start + block.size}, Focus::All);
}

void TrialFocus::noteFirstStopped() {
  constexpr std::uint64_t kEffortInFull = 1 << 14;
  widen();
  stoppedAt_ = detector_.state().header.nextRecord;
  dueAt_ = detector_.effort() + kEffortInFull;
}

void TrialFocus::widen() {
  detector_.setFocus(nullptr);
  focus_.reset();
  dueAt_ = UINT64_MAX;
}

void TrialFocus::noteRunning(const Strand &strand) {
  if (detector_.effort() < dueAt_) return;
  if (!focus_) detector_.addAccessesBefore(stoppedAt_, focus_.emplace());
  detector_.setFocus(&*focus_, /*grows=*/strand.id != 0 && std::ranges::count(exempt_, strand.id) != 0);
}

} // namespace spawnsan
