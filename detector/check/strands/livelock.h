// Tells a strand that will spin for good from one that only polls as it works.
#pragma once

#include "detector/core/detector.h"

#include <unordered_map>

namespace spawnsan {

/// A fiber that comes back to the same place with the same registers and stack, while no strand writes to
/// memory or reads a clock, will do so for ever.
class Livelock {
public:
  explicit Livelock(Detector &detector) : detector_(detector) {}

  /// For a fiber that gives way while all others spin too.
  bool isCertain();
  void endPhase();

private:
  static constexpr std::uint64_t kLeastUnwatched = 32;

  void stopWatching();

  Detector &detector_;
  std::uint64_t turns_ = 0;
  std::uint64_t unwatched_ = kLeastUnwatched; ///< So many turns pass before it watches.
  std::unordered_map<const void *, std::vector<std::size_t>> statesByFiber_;
};

} // namespace spawnsan
