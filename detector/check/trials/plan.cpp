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

std::vector<Plan> plansFor(const Whereabouts &where, bool dependsOnWorker, bool isHandedOver) {
  std::vector<Plan> plans;
  for (const Moved moved : movesFor(where, dependsOnWorker)) {
    Plan plan{where.firstSide, where.secondSide, moved};
    plan.isOnOneWorker = where.isOnOneWorker;
    // The worker of a held task would have to go on with its creator.
    if (moved == Moved::Second && where.firstSide.mobility == Mobility::Task) {
      plans.push_back(plan);
      continue;
    }
    // The chain may have formed only because one worker ran both.
    if (isHandedOver && moved != Moved::Nothing) plans.push_back(plan);
    // Even with no hand-over in the checked run, one might form by chance in the trial.
    plan.held = Held::AfterAccess;
    plan.hold = where.first;
    plans.push_back(plan);
    if (!isHandedOver) continue;
    plan.held = Held::BeforeTake;
    plan.second = where.second;
    for (const Point take : where.takes) {
      plan.hold = take;
      if (take.strand != 0) plans.push_back(plan);
    }
  }
  return plans;
}

} // namespace spawnsan
