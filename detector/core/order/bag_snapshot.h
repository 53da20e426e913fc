// Which accesses are in one bag just now. Valid until the next event or collection.
#pragma once

#include "runtime/abi/hot_state.h"

#include <algorithm>
#include <vector>

namespace spawnsan {

class BagSnapshot {
public:
  /// Between two of the ascending boundaries lie at most one S-bag and one P-bag.
  BagSnapshot(const HotState &state, std::vector<RecordId> boundaries, RecordId firstChildRecord)
      : state_(state), boundaries_(std::move(boundaries)), firstChildRecord_(firstChildRecord) {}

  /// If so, a later access is parallel either to both or to neither.
  [[nodiscard]] bool shareBag(Handle one, Handle other) const {
    return state_.isParallel(one) == state_.isParallel(other) &&
           std::ranges::upper_bound(boundaries_, recordOf(one)) ==
               std::ranges::upper_bound(boundaries_, recordOf(other));
  }

  /// What the root task has joined is in series with all that follows.
  [[nodiscard]] bool canRace(Handle handle) const {
    return recordOf(handle) >= firstChildRecord_ || state_.isParallel(handle);
  }

private:
  const HotState &state_;
  std::vector<RecordId> boundaries_;
  RecordId firstChildRecord_;
};

} // namespace spawnsan
