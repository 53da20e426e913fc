#include "detector/check/trials/series.h"

namespace spawnsan {
namespace {

bool hasWaited(const Ending &ending) { return ending.outcome != Outcome::Finished; }

/// The first is held ever earlier, until nothing that it has taken stops the second.
bool backOff(Plan plan, const Ending *last, const std::function<const Ending *(const Plan &)> &endingOf) {
  constexpr std::size_t kMostHolds = 6;
  const Point test = last->test;
  std::vector<Point> holds;
  for (std::size_t tried = 0; last && tried != kMostHolds && (tried == 0 || hasWaited(*last)); ++tried) {
    for (const Point take : last->takes)
      if (take.strand != 0 && std::ranges::count(holds, take) == 0) holds.push_back(take);
    if (tried == holds.size()) break;
    plan.hold = holds[tried];
    last = endingOf(plan);
  }
  if (!last) return false;
  // The second may pass its test, and take its own part only once the first has taken the same.
  const bool hasStepsLeft = test.strand != plan.second.strand || test.steps < plan.second.steps;
  if (holds.empty() || test.strand == 0 || plan.second.strand == 0 || !hasStepsLeft) return true;
  plan.second = test;
  return endingOf(plan) != nullptr;
}

} // namespace

void follow(const Series &series, const std::function<const Ending *(const Plan &)> &endingOf) {
  const Ending *first = endingOf(series.first);
  if (!first) return;
  const std::vector<Plan> &later = hasWaited(*first) ? series.ifSecondWaits : series.otherwise;
  if (series.beforeTake && !backOff(*series.beforeTake, first, endingOf)) return;
  for (const Plan &plan : later)
    if (!endingOf(plan)) return;
}

} // namespace spawnsan
