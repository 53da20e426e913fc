// Feng and Leiserson's SP-bags ("Efficient Detection of Determinacy Races in Cilk Programs", SPAA 1997).
//
// Records are numbered in serial order, so the bags of a finished child are one run of numbers. A union is
// then a fill of HotState::parallel, and a find is one load from it, which compiled code can do inline.
#pragma once

#include "runtime/abi/hot_state.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace spawnsan {

class SpBags {
public:
  /// A sync region that has spawned since its last sync.
  struct Level {
    const void *region;
    RecordId firstRecord; ///< Its P-bag is the parallel records from here on.
    RecordId childRecord; ///< The running child's S-bag starts here. Zero if no child is running.
  };

  explicit SpBags(HotState &state) : state_(state) {
    state.parallel[recordOf(kElsewhere)] = 1;
    state.header.nextRecord = kFirstRecord;
  }

  /// Before the region's first child since its last sync.
  void open(const void *region) {
    assert(levels_.empty() || levels_.back().firstRecord <= state_.header.nextRecord);
    levels_.push_back({region, state_.header.nextRecord, 0});
  }

  /// False if control has left a region or a child without ending it.
  [[nodiscard]] bool isInnermost(const void *region, bool inChild) const {
    return !levels_.empty() && levels_.back().region == region &&
           (levels_.back().childRecord != 0) == inChild;
  }

  void beginChild() {
    assert(!levels_.empty() && levels_.back().childRecord == 0);
    levels_.back().childRecord = state_.header.nextRecord;
  }

  /// Moves the child's S-bag into the region's P-bag.
  void endChild() {
    assert(!levels_.empty() && levels_.back().childRecord >= levels_.back().firstRecord);
    fillToEnd(std::exchange(levels_.back().childRecord, 0), 1);
  }

  /// Moves the region's P-bag into the S-bag of the running task.
  void sync() {
    assert(!levels_.empty());
    fillToEnd(levels_.back().firstRecord, 0);
    levels_.pop_back();
  }

  [[nodiscard]] std::size_t depth() const { return levels_.size(); }
  [[nodiscard]] std::span<Level> levels() { return levels_; }
  [[nodiscard]] std::span<const Level> levels() const { return levels_; }

  /// The records before this one belong to the root task.
  [[nodiscard]] RecordId firstChildRecord() const {
    for (const Level &level : levels_)
      if (level.childRecord != 0) return level.childRecord;
    return state_.header.nextRecord;
  }

  [[nodiscard]] bool inChild() const {
    return std::ranges::any_of(levels_, [](const Level &level) { return level.childRecord != 0; });
  }

  /// The level whose P-bag holds this parallel handle.
  [[nodiscard]] const Level &levelOf(Handle handle) const {
    assert(!levels_.empty() && recordOf(handle) >= levels_.front().firstRecord);
    return *std::prev(std::ranges::upper_bound(levels_, recordOf(handle), {}, &Level::firstRecord));
  }

private:
  /// Most runs are short. Those take one store, whose tail rewrites the zeros of records not yet made.
  void fillToEnd(RecordId first, std::uint8_t value) {
    constexpr std::size_t kShort = 32;
    static constexpr auto kOnesThenZeros = [] {
      std::array<std::uint8_t, 2 * kShort> bytes{};
      std::fill_n(bytes.begin(), kShort, 1);
      return bytes;
    }();
    assert(kFirstRecord <= first && first <= state_.header.nextRecord);
    const std::size_t count = state_.header.nextRecord - first;
    if (count > kShort)
      std::memset(&state_.parallel[first], value, count);
    else
      std::memcpy(&state_.parallel[first], &kOnesThenZeros[kShort - (value * count)], kShort);
    assert(areAll(first, count, value) && areAll(first + count, kShort, 0));
  }

  [[nodiscard]] bool areAll(std::size_t first, std::size_t count, std::uint8_t value) const {
    return std::ranges::all_of(std::span(state_.parallel).subspan(first, count),
                               [&](std::uint8_t each) { return each == value; });
  }

  HotState &state_;
  std::vector<Level> levels_;
};

} // namespace spawnsan
