// The events of a serial run of teams and tasks, as OpenMP has them. Each is about the running task.
#pragma once

#include <compare>
#include <cstdint>
#include <span>

namespace spawnsan {

/// Pieces of work with the same lane, other than the empty one, are sure to go to the same members.
struct Lane {
  std::uint64_t iterations = 0;
  std::uint64_t chunk = 0;

  friend auto operator<=>(const Lane &, const Lane &) = default;
};

/// A task's share of a construct whose iterations could have gone to others. A block is one iteration.
struct WorkTraits {
  Lane lane{};
  bool isLoop = false;
  bool isOrdered = false;
};

/// Counts a task's children that have dependences, from its last wait for all of its children.
using SiblingNumber = std::uint32_t;

struct TaskTraits {
  bool isDeferred = true;
  bool isAwaited = false;   ///< Its creator will wait for its children before it ends.
  bool sharesLocks = false; ///< It will be joined before its creator releases a lock.
  bool hasDependences = false;
  std::span<const SiblingNumber> predecessors{};
  std::span<const char> stack{}; ///< With `data`, the memory that is private to the task.
  std::span<const char> data{};
};

/// Ignores every event.
class TaskEvents {
public:
  virtual ~TaskEvents() = default;

  /// `frame` lies in the frame of the function that makes the team.
  virtual void beginTeam(unsigned /*size*/, const void * /*frame*/) {}
  /// A member starts, or goes on. One runs at a time, until it is suspended or arrives.
  virtual void enterMember(unsigned /*number*/, std::span<const char> /*stack*/) {}
  virtual void suspendMember() {}
  /// At a barrier, or at its end.
  virtual void arrive() {}
  /// All members have arrived.
  virtual void passBarrier() {}
  /// Follows the last barrier.
  virtual void endTeam() {}

  /// The work of an explicit task begins before its body does, and ends with the task.
  virtual void beginWork(const WorkTraits & /*traits*/) {}
  virtual void endIteration() {}
  virtual void endWork() {}
  virtual void beginOrdered() {}
  virtual void endOrdered() {}
  /// Members take turns to add their parts to the result of a reduction.
  virtual void beginCombining() {}
  virtual void endCombining() {}

  /// The running member of the team that is this many levels out now knows its own number.
  virtual void revealMember(unsigned /*levelsOut*/) {}
  /// The innermost deferred task is told that the member with this number runs it.
  virtual void bindTask(unsigned /*number*/) {}

  /// What the creator allocates from here on belongs to its next task.
  virtual void prepareTask() {}
  virtual void beginTask(const TaskTraits & /*traits*/) {}
  virtual void endTask() {}
  virtual void waitForChildren() {}
  virtual void waitFor(std::span<const SiblingNumber> /*children*/) {}
  virtual void beginGroup() {}
  virtual void endGroup() {}
};

} // namespace spawnsan
