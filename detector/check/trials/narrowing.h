// Spares a copy the checks that do not bear on its errand.
#pragma once

#include "detector/check/memory/objects.h"
#include "detector/check/trials/doubts.h"
#include "runtime/abi/events.h"

#include <set>

namespace spawnsan {

/// A search checks only the objects of its doubts. One access can hide another only on the same bytes.
class SearchFocus {
public:
  /// Does nothing unless all of them are globals or heap blocks, since no others can be told in advance.
  SearchFocus(Detector &detector, Objects &objects, const std::set<DoubtKey> &sought);

  void noteBlock(const HeapBlock &block);

private:
  Objects &objects_;
  Focus focus_;
  std::set<const void *> allocators_; ///< The first of each ObjectKey::origin.
};

/// A trial checks everything for a while after its first side has stopped. From then on it checks only the
/// bytes that had been accessed by then, since the rest of the phase may have to run before the second comes.
class TrialFocus final : RecordKeeper {
public:
  /// Where the two accesses may be yet to come, the strands that make them are `exempt`. Zeros for none.
  TrialFocus(Detector &detector, std::array<StrandId, 2> exempt) : detector_(detector), exempt_(exempt) {
    detector.addKeeper(*this);
  }

  void noteFirstStopped();
  void widen();
  /// Only while no check is in progress.
  void noteRunning(const Strand &strand);

private:
  void forEachBoundary(const std::function<void(RecordId &)> &visit) override { visit(stoppedAt_); }

  Detector &detector_;
  std::array<StrandId, 2> exempt_;
  std::optional<Focus> focus_;
  RecordId stoppedAt_ = kFirstRecord;
  std::uint64_t dueAt_ = UINT64_MAX;
};

} // namespace spawnsan
