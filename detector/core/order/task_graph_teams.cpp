// The events of teams, and of the work that their members share.
#include "detector/core/order/task_graph.h"

namespace spawnsan {

void TaskGraph::beginTeam(unsigned size, const void *frame) {
  Team &team = *teams_.emplace_back(std::make_unique<Team>());
  team.locks = detector_.lendLocks();
  team.creatorsLocks = detector_.exchangeLocks({});
  detector_.open(frame);
  detector_.beginChild();
  detector_.refineBy(this);
  team.base = detector_.state().header.top;
  team.level = detector_.bags().depth();
  team.first = now();

  // What is private to the creator is shared in the team.
  const bool isBelowIterations = task_ && (task_->isBelowIterations || task_->hasIterations);
  for (unsigned number = 0; number < size; ++number) {
    Member &member = team.members.emplace_back(team, number, now());
    member.otherLocks = team.locks;
    member.keepsEveryReader = keepsEveryReader_ || isBelowIterations;
  }
  task_ = nullptr;
}

void TaskGraph::enterMember(unsigned number, std::span<const char> stack) {
  Team &team = *teams_.back();
  Member &member = team.members[number];
  team.running = &member;
  member.stack = stack;
  member.firstSerial = now();
  member.activations.restore(detector_);
  detector_.exchangeLocks(std::move(member.otherLocks));
  if (std::exchange(member.hasArrived, false)) {
    member.first = member.firstAllocation = now();
    renewRecords(detector_, team.base + 1);
  }
  resume(member.innermost());
}

void TaskGraph::leaveMember() {
  Member &member = task_->member;
  member.activations.save(detector_, member.team.base);
  member.otherLocks = detector_.exchangeLocks({});
  task_ = nullptr;
}

void TaskGraph::suspendMember() {
  Member &member = task_->member;
  member.team.isInterleaved = true;
  timeline_.rearrange(member.firstSerial, [&](Bag *bag) { return bag ? bag : &member.suspended; });
  leaveMember();
}

void TaskGraph::arrive() {
  Member &member = task_->member;
  timeline_.rearrange(member.first, [&](Bag *bag) {
    // Members that are still in an ordered loop will follow this one's turns.
    const bool stays =
        bag && (&bag->owner->member != &member || (bag->kind == Bag::Iterations && bag->number != 0));
    return stays ? bag : &member.arrived;
  });
  member.past.push_back({member.firstAllocation, now()});
  member.hasArrived = true;
  leaveMember();
}

void TaskGraph::passBarrier() {
  Team &team = *teams_.back();
  timeline_.rearrange(team.first, [](Bag *) -> Bag * { return nullptr; });
  team.first = now();
  team.isInterleaved = false;
  for (Member &member : team.members) {
    member.firstChild.reset();
    member.dependents.reset();
    member.hasIterations = false;
    member.lanes.clear();
    member.orderedLoops.clear();
    for (frames::Group &group : member.groups) group = {now(), 0};
  }
}

void TaskGraph::endTeam() {
  detector_.endChild();
  detector_.sync();
  detector_.exchangeLocks(std::move(teams_.back()->creatorsLocks));
  teams_.pop_back();
  if (hasTeam()) return resume(teams_.back()->running->innermost());
  keepsEveryReader_ = false;
  detector_.keepEveryReader(false);
  detector_.refineBy(nullptr);
}

frames::LaneBags &TaskGraph::bagsOf(Task &task, Lane lane) {
  const frames::LaneBags bags{{Bag::Iterations, &task, lane}, {Bag::Orphans, &task, lane}};
  return task.lanes.try_emplace(lane, bags).first->second;
}

void TaskGraph::beginWork(const WorkTraits &traits) {
  Task &task = *task_;
  Member &member = task.member;
  // All of these can be joined, or come into series, before an iteration of this construct does.
  const bool hasEarlierJoins = task.firstChild || !task.groups.empty() ||
                               (!task.lanes.empty() && task.lanes.rbegin()->first != Lane{});
  task.work = {traits, now(), now(), detector_.state().header.top, hasEarlierJoins};
  if (&task != &member) return;
  if (member.knowsNumber) task.work->keepsEveryReader = false;
  if (!traits.isLoop) member.past.push_back({member.firstAllocation, now()});
  if (traits.isOrdered) {
    member.team.isInterleaved = true;
    const auto number = static_cast<std::uint32_t>(member.orderedLoops.size() + 1);
    member.orderedLoops.push_back({Bag::Iterations, &member, traits.lane, number});
  }
  renewRecords(detector_, task.work->activation);
  resume(task);
}

void TaskGraph::retireIteration(Task &task, Bag &bag) {
  timeline_.rearrange(task.work->iterationFirst, [&](Bag *from) {
    if (!from || from == &task.member.suspended) return &bag;
    return from == &task.children ? &bagsOf(task, task.work->traits.lane).orphans : from;
  });
  task.hasIterations = true;
}

void TaskGraph::endIteration() {
  Task &task = *task_;
  if (!task.work) return;
  if (&task == &task.member) task.member.turnTaken = 0;
  if (&task == &task.member && task.member.knowsNumber)
    assumptions_.numberedSlots |= task.work->traits.isLoop || task.work->traits.lane == Lane{};
  else
    retireIteration(task, task.iterations);
  task.work->iterationFirst = now();
  renewRecords(detector_, detector_.state().header.top);
}

void TaskGraph::endWork() {
  Member &member = task_->member;
  endIteration();
  if (!member.knowsNumber) {
    Bag &lane = bagsOf(member, member.work->traits.lane).iterations;
    timeline_.rearrange(member.work->first,
                        [&](Bag *bag) { return bag == &member.iterations ? &lane : bag; });
  }
  if (!member.work->traits.isLoop) member.firstAllocation = member.work->iterationFirst;
  member.work.reset();
  resume(member);
}

void TaskGraph::beginOrdered() {
  Member &member = task_->member;
  member.turnTaken = member.orderedLoops.back().number;
}

/// Later turns follow the iteration up to here, but not the rest of it.
void TaskGraph::endOrdered() {
  Member &member = task_->member;
  Bag &turns = member.orderedLoops.back();
  timeline_.rearrange(member.work->iterationFirst,
                      [&](Bag *bag) { return !bag || bag == &member.suspended ? &turns : bag; });
  member.hasIterations = true;
  renewRecords(detector_, member.work->activation);
}

void TaskGraph::beginCombining() {
  LockId &lock = teams_.back()->combiningLock;
  if (lock == 0) lock = detector_.newImplicitLock();
  detector_.acquire(lock, /*shared=*/false);
}

void TaskGraph::endCombining() { detector_.release(teams_.back()->combiningLock); }

/// Memory that the member picks by its number is its own, whichever iterations it runs.
void TaskGraph::revealMember(unsigned levelsOut) {
  Member &member = *teams_[teams_.size() - 1 - levelsOut]->running;
  if (std::exchange(member.knowsNumber, true)) return;
  assumptions_.numberedSlots |= member.hasIterations;
  if (&task_->member != &member || member.depth != 0) return; // precedes() makes up for what follows.

  join(member.first, [&](Bag *bag) -> Bag * {
    if (!bag || bag->owner != &member) return bag;
    if (bag->kind == Bag::Orphans) return &member.children;
    return bag->kind == Bag::Iterations && bag->number == 0 ? nullptr : bag;
  });
  member.hasIterations = false;
  resume(member);
}

void TaskGraph::bindTask(unsigned number) {
  Team &team = *teams_.back();
  if (!std::exchange(team.hasBoundTasks, true))
    for (Member &member : team.members) member.numberLock = detector_.newImplicitLock();
  assumptions_.numberedSlots = true;
  task_->boundTo = number;
  detector_.acquire(team.members[number].numberLock, /*shared=*/false);
}

} // namespace spawnsan
