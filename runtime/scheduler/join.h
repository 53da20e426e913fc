// What a sync region needs from its first steal to its sync. The steals cut the region into segments, each on
// a fiber, and numbered in serial order. Segment 0 is on the origin, the fiber that the region began on.
#pragma once

#include "runtime/scheduler/strand.h"

#include <map>

namespace spawnsan::scheduler {

struct Join {
  SyncRegion *region;
  Fiber *origin;
  std::uint64_t steals = 0;
  std::atomic<std::uint64_t> unfinishedSegments = 1;
  std::uint64_t exceptionSegment = 0;               ///< Where the region's exception comes from.
  std::atomic<platform::FloatFlags> floatFlags = 0; ///< What the finished segments have raised.
  Strand afterSync{};
  SpinLock viewsLock{};
  std::map<std::uint64_t, ViewMap<>> views{}; ///< Of the finished segments that have any.

  /// Null if nothing was stolen since the last sync.
  static Join *of(SyncRegion &region) {
    return reinterpret_cast<Join *>(std::atomic_ref(region.hasChildren).load() & ~kHasSpawned);
  }

  [[nodiscard]] std::uint64_t segmentOn(const Fiber &fiber) const {
    return fiber.join == this ? fiber.ordinal : 0;
  }
};

} // namespace spawnsan::scheduler
