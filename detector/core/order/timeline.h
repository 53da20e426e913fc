// Sorts records into bags that need not be contiguous, and keeps HotState::parallel in step.
#pragma once

#include "runtime/abi/hot_state.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

namespace spawnsan {

/// A record that is in a bag counts as parallel. The others are in series with the running strand.
template <class Bag> class Timeline {
public:
  explicit Timeline(HotState &state) : state_(state) {}

  [[nodiscard]] Bag *bagOf(RecordId record) const {
    const auto run = std::ranges::upper_bound(runs_, record, {}, &Run::end);
    return run != runs_.end() && run->begin <= record ? run->bag : nullptr;
  }

  /// Moves each record from `first` on to `fate(its bag)`, where null stands for no bag.
  template <class Fate> void rearrange(RecordId first, Fate fate) {
    const auto move = [&](RecordId end, Bag *from) {
      if (first >= end) return;
      Bag *to = fate(from);
      if (!to != !from) std::memset(&state_.parallel[first], to ? 1 : 0, end - first);
      if (to) append({first, end, to});
      first = end;
    };
    if (!runs_.empty() && runs_.back().end > first) {
      cutAt(first);
      for (; !tail_.empty(); tail_.pop_back()) {
        move(tail_.back().begin, nullptr);
        move(tail_.back().end, tail_.back().bag);
      }
    }
    move(state_.header.nextRecord, nullptr);
  }

  void forEachBoundary(const std::function<void(RecordId &)> &visit) {
    // The last collection may have emptied runs, and the gaps between them.
    for (const Run &run : std::exchange(runs_, {}))
      if (run.begin != run.end) append(run);
    for (Run &run : runs_) {
      visit(run.begin);
      visit(run.end);
    }
  }

private:
  struct Run {
    RecordId begin;
    RecordId end;
    Bag *bag;
  };

  void append(const Run &run) {
    if (!runs_.empty() && runs_.back().end == run.begin && runs_.back().bag == run.bag)
      runs_.back().end = run.end;
    else
      runs_.push_back(run);
  }

  void cutAt(RecordId first) {
    while (!runs_.empty() && runs_.back().end > first) {
      tail_.push_back(runs_.back());
      if (runs_.back().begin < first)
        runs_.back().end = first;
      else
        runs_.pop_back();
    }
  }

  HotState &state_;
  std::vector<Run> runs_; ///< In ascending order.
  std::vector<Run> tail_; ///< Being rearranged; in descending order.
};

} // namespace spawnsan
