#include "detector/check/trials/plan.h"

#include <map>

namespace spawnsan {
namespace {

using Moved = Plan::Moved;
using Held = Plan::Held;

constexpr unsigned kLaterStrands = 2;

/// Either access may be the one that goes by its worker, so both are moved in turn. A strand may take other
/// steps on another worker, so its hold is surest where the others move instead.
std::vector<Moved> movesFor(const Whereabouts &where) {
  if (!where.isOnOneWorker) return {Moved::Nothing};
  std::vector<Moved> moves;
  if (where.firstSide.mobility == Mobility::Child) {
    moves = {Moved::Second, Moved::First};
  } else {
    if (where.firstSide.canMove()) moves.push_back(Moved::First);
    if (where.secondSide.canMove()) moves.push_back(Moved::Second);
  }
  if (!where.goesByWorker && !moves.empty()) moves.resize(1);
  // While a worker is held, another draws its next items.
  if (moves.empty() &&
      (where.firstSide.mobility == Mobility::Item || where.secondSide.mobility == Mobility::Item))
    moves.push_back(Moved::Nothing);
  return moves;
}

Plan moving(Moved moved, const Whereabouts &where) {
  Plan plan{where.firstSide, where.secondSide, where.aroundSecond, moved};
  plan.judgesChain = where.isOnOneWorker;
  plan.goesByWorker = where.goesByWorker;
  return plan;
}

Plan holding(Plan plan, Held held, Point point) {
  plan.held = held;
  plan.hold = point;
  return plan;
}

Series seriesFor(Moved moved, const Whereabouts &where, bool isHandedOver) {
  const Plan parted = moving(moved, where);
  // A task that stays on its worker keeps its creator waiting, so only a team's piece can overtake it.
  if (moved == Moved::Second && where.firstSide.mobility == Mobility::Task &&
      where.secondSide.mobility != Mobility::Piece)
    return {parted};
  // Even with no hand-over in the checked run, one might form by chance in the trial.
  Series series{holding(parted, Held::AfterAccess, where.first)};
  // The hold itself may change what the second does, as when it was the last to arrive.
  if (!isHandedOver && where.doesFirstGoOn && moved != Moved::Nothing)
    series.ifSecondWaits = series.otherwise = {parted};
  if (!isHandedOver) return series;
  series.first.laterStrands = kLaterStrands;
  series.beforeTake = holding(parted, Held::BeforeTake, {});
  series.beforeTake->second = where.second;
  series.beforeTake->awaited = where.first.strand;
  return series;
}

/// No later piece on a moved piece's new worker is to hand over for it.
Plan movingOutOfReach(Moved moved, const Whereabouts &where) {
  Plan plan = moving(moved, where);
  if (moved != Moved::First || where.firstSide.mobility != Mobility::Piece) return plan;
  plan.laterStrands = kLaterStrands;
  const Dealing &first = where.firstSide.dealing;
  // A second that goes by its worker should stay there, which may take a third member.
  plan.isMovedLast = where.isOnOneWorker || first.members == 2;
  if (!plan.isMovedLast && (first.member + 1) % first.members == where.secondSide.dealing.member)
    plan.distance = 2;
  return plan;
}

/// A hold that keeps the second from its access does not show that the chain is the reason.
void addForHandOver(std::vector<Series> &all, const Whereabouts &where) {
  Series &main = all.front();
  const Plan held = main.first;
  if (held.held == Held::Nothing) return;
  // The release may be a parent's, which need not wait for the child that made the access.
  if (where.withinFirst.front() != 0) {
    main.first.withinFirst = where.withinFirst;
    main.ifSecondWaits.push_back(held);
  }
  if (where.firstSide.mobility == Mobility::Child) main.ifSecondWaits.emplace_back(held).skipsSiblings = true;
  // The chain may have formed only because one worker ran both.
  if (held.moved != Moved::Nothing) main.otherwise.push_back(movingOutOfReach(held.moved, where));
  // Or because the first's worker went on to another piece, which then handed over.
  if (!where.isOnOneWorker && where.firstSide.mobility == Mobility::Piece && where.doesWorkerGoOn)
    all.push_back({movingOutOfReach(Moved::First, where)});
  for (const WeakPath &path : where.weakPaths) {
    if (!path.exists()) break;
    const auto weak = [&](Plan plan) {
      plan.weakRead = path.read;
      plan.relays = path.relays;
      plan.awaited = path.writer;
      return plan;
    };
    // That read may be the taking of a lock, which the second cannot come to while the first has it.
    all.push_back({weak(held), weak(holding(moving(held.moved, where), Held::BeforeTake, {}))});
  }
}

/// A side may take the address of its worker's data to another worker, while the first goes on to the other.
void addForWorkersData(std::vector<Series> &all, const Whereabouts &where) {
  const auto add = [&](const Plan &plan) { all.push_back({.first = plan, .isForWorkersData = true}); };
  // Only some pairs of members may meet, as at `slots[number / 2]`. A loop has been dealt to all of them.
  constexpr unsigned kMostMembers = 4;
  if (where.isOnOneWorker && where.firstSide.mobility == Mobility::Task) {
    Plan plan = holding(moving(Moved::First, where), Held::AfterAccess, where.first);
    while (++plan.distance < std::min(where.firstSide.dealing.members, kMostMembers)) add(plan);
  }
  for (const Point steal : where.steals) {
    Plan plan = moving(Moved::Nothing, where);
    plan.judgesChain = false;
    plan.steal = steal;
    if (steal.strand != 0) add(plan);
  }
  if (where.wait.strand != 0 && where.secondSide.mobility == Mobility::Task) {
    Plan plan = holding(moving(Moved::Nothing, where), Held::InWait, where.wait);
    plan.judgesChain = false;
    add(plan);
  }
  if (where.innermostFirst.mobility == Mobility::Task) {
    Plan plan = holding(moving(Moved::First, where), Held::AfterAccess, where.first);
    plan.firstSide = where.innermostFirst;
    plan.withinFirst = {plan.firstSide.id};
    plan.tiedTasks = where.withinFirst;
    plan.tiedTasks.front() = where.firstSide.id;
    plan.judgesChain = false;
    add(plan);
  }
}

} // namespace

std::vector<Series> plansFor(const Whereabouts &where, bool isHandedOver) {
  std::vector<Series> all;
  for (const Moved moved : movesFor(where)) {
    all.push_back(seriesFor(moved, where, isHandedOver));
    all.back().isForWorkersData = moved == Moved::First && all.size() != 1;
  }
  if (all.empty()) return all;
  if (isHandedOver) addForHandOver(all, where);
  if (where.goesByWorker) addForWorkersData(all, where);
  return all;
}

void shareHolds(const std::vector<Plan *> &plans) {
  std::map<std::tuple<Side, Point, Side>, Enclosure> shared;
  const auto holdOf = [](const Plan *plan) {
    return std::tuple(plan->firstSide, plan->hold, plan->secondSide);
  };
  for (const Plan *plan : plans) {
    for (Enclosing &common : shared.try_emplace(holdOf(plan), plan->aroundSecond).first->second) {
      const auto *own = std::ranges::find(plan->aroundSecond, common.id, &Enclosing::id);
      common = own != plan->aroundSecond.end() ? std::max(common, *own) : Enclosing();
    }
  }
  for (Plan *plan : plans) plan->aroundSecond = shared.at(holdOf(plan));
}

} // namespace spawnsan
