// The events of explicit tasks.
#include "detector/core/order/task_graph.h"

#include <numeric>

namespace spawnsan {

void TaskGraph::beginTask(const TaskTraits &traits) {
  Task &creator = *task_;
  Member &member = creator.member;
  if (member.depth == member.tasks.size()) member.tasks.push_back(std::make_unique<std::optional<Task>>());
  Task &task = member.tasks[member.depth++]->emplace(member, now());
  task.firstAllocation = std::exchange(prepared_, std::nullopt).value_or(now());
  task.stack = traits.stack;
  task.data = traits.data;

  const bool mayOutliveWaiter = creator.groups.empty() && creator.isBelowWaiter;
  task.isBelowIterations = creator.isBelowIterations || creator.hasIterations;
  task.isBelowWaiter = creator.firstChild || mayOutliveWaiter;
  task.keepsEveryReader = keepsEveryReader_;
  if (!traits.isDeferred) {
    task.boundTo = creator.boundTo;
    return resume(task);
  }

  task.keepsEveryReader |=
      task.isBelowIterations || creator.dependents || (mayOutliveWaiter && !traits.isAwaited);
  creator.mustWait |= mayOutliveWaiter && traits.isAwaited;
  if (!creator.firstChild) creator.firstChild = now();
  task.destination = &creator.children;
  if (traits.hasDependences) {
    if (!creator.dependents) creator.dependents = std::make_unique<frames::Dependents>();
    if (creator.work) creator.work->keepsEveryReader = true;
    SiblingOrder &order = creator.dependents->order;
    task.destination = &creator.dependents->bags.emplace_back(
        Bag{Bag::Dependent, &creator, {}, order.add(traits.predecessors)});
    order.follow(traits.predecessors);
  }
  if (detector_.holdsLocks())
    task.otherLocks = detector_.exchangeLocks(traits.sharesLocks ? detector_.lendLocks() : member.team.locks);
  resume(task);
}

void TaskGraph::endTask() {
  Task &task = *task_;
  Member &member = task.member;
  if (task.mustWait) findings_.cannotVouch("a task was left without reaching its taskwait");
  if (task.destination || task.firstChild)
    timeline_.rearrange(task.first, [&](Bag *bag) {
      if (!bag || bag == &member.suspended) return task.destination ? task.destination : bag;
      if (bag->owner != &task) return bag;
      return bag->kind == Bag::Iterations ? task.destination : &member.escaped;
    });
  if (task.destination && (detector_.holdsLocks() || !task.otherLocks.empty()))
    detector_.exchangeLocks(std::move(task.otherLocks));

  --member.depth;
  Task &creator = member.innermost();
  if (!task.destination && &creator != &member) creator.boundTo = task.boundTo;
  if (creator.dependents) creator.dependents->order.follow({});
  resume(creator);
}

void TaskGraph::waitForChildren() {
  Task &task = *task_;
  task.mustWait = false;
  if (!task.firstChild) return;
  join(*task.firstChild, [&](Bag *bag) -> Bag * {
    if (!bag || bag->owner != &task) return bag;
    if (bag->kind == Bag::Orphans) return &bagsOf(task, bag->lane).iterations;
    return bag->kind == Bag::Children || bag->kind == Bag::Dependent ? nullptr : bag;
  });
  task.firstChild.reset();
  task.dependents.reset();
  for (frames::Group &group : task.groups) group.firstDependent = 0;
}

void TaskGraph::waitFor(std::span<const SiblingNumber> children) {
  Task &task = *task_;
  if (children.empty()) return;
  SiblingOrder &order = task.dependents->order;
  order.follow(children);
  join(*task.firstChild, [&](Bag *bag) {
    const bool isJoined =
        bag && bag->owner == &task && bag->kind == Bag::Dependent && order.isFollowed(bag->number);
    return isJoined ? nullptr : bag;
  });
  order.follow({});
}

void TaskGraph::beginGroup() {
  task_->groups.push_back({now(), task_->dependents ? task_->dependents->order.size() : 0});
}

void TaskGraph::endGroup() {
  Task &task = *task_;
  const frames::Group group = task.groups.back();
  task.groups.pop_back();
  if (task.dependents) {
    // They may follow children from before the group.
    std::vector<SiblingNumber> inGroup(task.dependents->order.size() - group.firstDependent);
    std::iota(inGroup.begin(), inGroup.end(), group.firstDependent);
    waitFor(inGroup);
  }
  join(group.first, [&](Bag *bag) -> Bag * {
    if (bag && bag->kind == Bag::Orphans && bag->owner == &task) return &bagsOf(task, bag->lane).iterations;
    return bag == &task.children || bag == &task.member.escaped ? nullptr : bag;
  });
  if (task.firstChild >= group.first && !task.dependents && task.lanes.empty()) task.firstChild.reset();
}

} // namespace spawnsan
