// Chooses among the pairs of accesses that one hand-over doubt stands for. The ends of a series are the
// likeliest to be unlike the rest, as when a counter is still zero, or a wait is one short.
#pragma once

#include "detector/check/trials/plan.h"

#include <deque>

namespace spawnsan {

class PairSample {
public:
  static constexpr std::size_t kMost = 10;

  PairSample(const Whereabouts &first, std::uint64_t effortBefore)
      : pairs_{first}, effortBefore_(effortBefore) {}

  void add(const Whereabouts &where) {
    // A second that waits for a hold also waits for any earlier hold of that strand.
    const auto alike = std::ranges::find_if(pairs_.rbegin(), pairs_.rend(), [&](const Whereabouts &known) {
      return known.first.strand == where.first.strand && known.second == where.second;
    });
    if (alike != pairs_.rend() && alike->first >= where.first) return;
    if (alike != pairs_.rend() && &*alike != &pairs_.front()) return void(*alike = where);
    pairs_.push_back(where);
    if (pairs_.size() > kMost) pairs_.erase(pairs_.begin() + (kMost / 2));
  }

  /// Those after the first, from the two ends inwards.
  [[nodiscard]] std::vector<Whereabouts> others() const {
    std::vector<Whereabouts> ordered;
    for (std::size_t early = 1, late = pairs_.size(); early < late;)
      ordered.push_back(pairs_[ordered.size() % 2 == 0 ? early++ : --late]);
    return ordered;
  }

  /// As Detector::effort(), at the first pair.
  [[nodiscard]] std::uint64_t effortBefore() const { return effortBefore_; }

private:
  std::deque<Whereabouts> pairs_;
  std::uint64_t effortBefore_;
};

} // namespace spawnsan
