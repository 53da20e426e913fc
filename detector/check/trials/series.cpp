#include "detector/check/trials/series.h"

namespace spawnsan {
namespace {

bool hasWaited(const Ending &ending) { return ending.outcome != Outcome::Finished; }

/// The first is held ever earlier, until nothing that it has taken stops the second.
bool backOff(Plan plan, const Ending *last, const std::function<const Ending *(const Plan &)> &endingOf) {
  constexpr std::size_t kMostHolds = 6;
  std::vector<Point> holds;
  for (std::size_t tried = 0; last && tried != kMostHolds && (tried == 0 || hasWaited(*last)); ++tried) {
    for (const Point take : last->takes)
      if (take.strand != 0 && std::ranges::count(holds, take) == 0) holds.push_back(take);
    if (tried == holds.size()) break;
    plan.hold = holds[tried];
    last = endingOf(plan);
  }
  return last != nullptr;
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
