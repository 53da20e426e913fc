// What the detector asks of a TaskGraph. The events are in task_graph_teams.cpp and task_graph_tasks.cpp.
#include "detector/core/order/task_graph.h"

namespace spawnsan {
namespace {

bool contains(std::span<const char> bytes, std::uintptr_t address) {
  return address - reinterpret_cast<std::uintptr_t>(bytes.data()) < bytes.size();
}

void forEachBoundaryOf(frames::Task &task, const std::function<void(RecordId &)> &visit) {
  visit(task.first);
  visit(task.firstAllocation);
  if (task.firstChild) visit(*task.firstChild);
  for (frames::Group &group : task.groups) visit(group.first);
  if (!task.work) return;
  visit(task.work->first);
  visit(task.work->iterationFirst);
}

} // namespace

TaskGraph::TaskGraph(Detector &detector, Findings &findings)
    : detector_(detector), findings_(findings), timeline_(detector.state()) {}

Relation TaskGraph::relate(Handle earlier, std::uintptr_t address) {
  const Bag *bag = timeline_.bagOf(recordOf(earlier));
  if (!bag) return Relation::Parallel; // It is in one of the SP-bags.
  if (precedes(*bag, address)) return Relation::Serial;
  return keepsEveryReader_ && bag->kind != Bag::Arrived ? Relation::ParallelForNow : Relation::Parallel;
}

bool TaskGraph::precedes(const Bag &bag, std::uintptr_t address) {
  Task &owner = *bag.owner;
  const Member &member = owner.member;
  const Member &running = *member.team.running;
  if (bag.kind == Bag::Iterations && bag.number != 0 && bag.number == running.turnTaken) return true;
  if (&running != &member)
    return member.knowsNumber && &task_->member == &running && task_->boundTo == member.number;

  switch (bag.kind) {
  case Bag::Suspended:
    return true;
  case Bag::Dependent:
    return owner.dependents->order.isFollowed(bag.number);
  case Bag::Iterations: {
    const bool isInSameLane = bag.lane != Lane{} && owner.work && owner.work->traits.lane == bag.lane &&
                              !(owner.work->traits.isOrdered && &bag == &member.orderedLoops.back());
    return isInSameLane || (&owner == &member && member.knowsNumber) || isPrivate(owner, address);
  }
  default:
    return false;
  }
}

bool TaskGraph::isPrivate(const Task &task, std::uintptr_t address) {
  if (contains(task.stack, address) || contains(task.data, address)) return true;
  std::optional<HeapBlock> block = detector_.heap().startingAt(lastBlock_);
  if (!block || address - block->start >= block->size) block = detector_.heap().containing(address);
  if (!block) return false;
  lastBlock_ = block->start;
  const bool isOwn = hasAllocated(task, recordOf(block->allocation));
  assumptions_.ownBlocks |= isOwn;
  return isOwn;
}

bool TaskGraph::hasAllocated(const Task &task, RecordId record) const {
  const Member &member = task.member;
  if (record >= std::min(task.first, task.firstAllocation)) {
    const Bag *bag = timeline_.bagOf(record);
    return !bag || &bag->owner->member == &member;
  }
  const auto range = std::ranges::upper_bound(member.past, record, {}, &frames::RecordRange::end);
  return &task == &member && range != member.past.end() && range->begin <= record;
}

const void *TaskGraph::bagOf(Handle handle) const {
  const Bag *bag = timeline_.bagOf(recordOf(handle));
  // These part again when their member goes on, or its iteration ends.
  if (!bag || bag->kind == Bag::Suspended) return nullptr;
  const auto &work = bag->owner->work;
  return bag->kind == Bag::Children && work && recordOf(handle) < work->iterationFirst ? nullptr : bag;
}

bool TaskGraph::mustKeepEveryReader() const {
  return task_->keepsEveryReader || task_->member.team.isInterleaved ||
         (task_->work && task_->work->keepsEveryReader);
}

void TaskGraph::resume(Task &task) {
  task_ = &task;
  detector_.heap().switchStrands();
  keepsEveryReader_ = mustKeepEveryReader();
  detector_.keepEveryReader(keepsEveryReader_);

  Member &member = task.member;
  if (!member.team.hasBoundTasks || &task != &member || !member.knowsNumber) return;
  if (!std::exchange(member.holdsNumberLock, true)) detector_.acquire(member.numberLock, /*shared=*/false);
}

void TaskGraph::forEachBoundary(const std::function<void(RecordId &)> &visit) {
  timeline_.forEachBoundary(visit);
  if (prepared_) visit(*prepared_);
  for (const auto &team : teams_) {
    visit(team->first);
    for (Member &member : team->members) {
      visit(member.firstSerial);
      std::erase_if(member.past, [](frames::RecordRange range) { return range.begin == range.end; });
      for (frames::RecordRange &range : member.past) {
        visit(range.begin);
        visit(range.end);
      }
      forEachBoundaryOf(member, visit);
      for (const auto &task : std::span(member.tasks).first(member.depth)) forEachBoundaryOf(**task, visit);
    }
  }
}

void TaskGraph::forEachHandle(const std::function<void(Handle &)> &visit) {
  for (const auto &team : teams_)
    for (Member &member : team->members) member.activations.forEachHandle(visit);
}

} // namespace spawnsan
