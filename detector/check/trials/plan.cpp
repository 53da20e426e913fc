#include "detector/check/trials/plan.h"

namespace spawnsan {
namespace {

using Moved = Plan::Moved;
using Held = Plan::Held;

/// Either access may be the one that goes by its worker, so both are moved in turn.
std::vector<Moved> movesFor(const Whereabouts &where, bool dependsOnWorker) {
  if (!where.isOnOneWorker) return {Moved::Nothing};
  std::vector<Moved> moves;
  if (where.firstSide.canMove()) moves.push_back(Moved::First);
  const bool canMoveSecond = where.secondSide.canMove() || where.firstSide.mobility == Mobility::Child;
  if (canMoveSecond && (dependsOnWorker || moves.empty())) moves.push_back(Moved::Second);
  // While a worker is held, another draws its next items.
  if (moves.empty() &&
      (where.firstSide.mobility == Mobility::Item || where.secondSide.mobility == Mobility::Item))
    moves.push_back(Moved::Nothing);
  return moves;
}

} // namespace

std::vector<Series> plansFor(const Whereabouts &where, bool dependsOnWorker, bool isHandedOver) {
  std::vector<Series> all;
  for (const Moved moved : movesFor(where, dependsOnWorker)) {
    Plan plan{where.firstSide, where.secondSide, where.aroundSecond, moved};
    plan.isOnOneWorker = where.isOnOneWorker;
    Series &series = all.emplace_back(plan);
    // The worker of a held task would have to go on with its creator.
    if (moved == Moved::Second && where.firstSide.mobility == Mobility::Task) continue;
    // Even with no hand-over in the checked run, one might form by chance in the trial.
    series.first.held = Held::AfterAccess;
    series.first.hold = where.first;
    if (!isHandedOver) continue;
    series.first.laterStrands = 2;
    if (where.firstSide.mobility == Mobility::Child && all.size() == 1)
      series.ifSecondWaits.emplace_back(series.first).skipsSiblings = true;
    // The chain may have formed only because one worker ran both.
    if (all.size() == 1 && moved != Moved::Nothing) series.otherwise.push_back(plan);
    plan.held = Held::BeforeTake;
    plan.second = where.second;
    for (const Point take : where.takes) {
      plan.hold = take;
      if (take.strand != 0) series.ifSecondWaits.push_back(plan);
    }
  }
  // The release may be a parent's, which need not wait for the child that made the access.
  if (isHandedOver && where.withinFirst.front() != 0 && !all.empty() &&
      all.front().first.held != Held::Nothing) {
    const Plan held = all.front().first;
    all.emplace_back(held).first.withinFirst = where.withinFirst;
  }
  return all;
}

} // namespace spawnsan
