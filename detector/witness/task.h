// The tree of spawns. A task is the root, or one child with all its calls and continuations.
#pragma once

#include "detector/witness/plan.h"
#include "runtime/abi/witness.h"

#include <memory>

namespace spawnsan::witness {

class Task {
public:
  static std::shared_ptr<Task> spawn(const std::shared_ptr<Task> &parent, const RegionPair *region);
  void end() { hasEnded_ = true; }
  void sync(const RegionPair *region);

  /// Returns the occurrence of a new step.
  std::uint64_t count(const char *function, StepKind kind);

  [[nodiscard]] const std::shared_ptr<Task> &parent() const { return parent_; }
  [[nodiscard]] std::uint64_t spawnCount() const { return spawnCount_; }
  [[nodiscard]] std::vector<std::uint64_t> path() const;
  /// Whether it comes from a spawn of `ancestor` after the first `spawnsBefore`.
  [[nodiscard]] bool descendsFrom(const Task &ancestor, std::uint64_t spawnsBefore) const;
  /// For a serial run.
  [[nodiscard]] bool isParallelToRunningTask() const;

  const Location *usersCall = nullptr; ///< The latest call of the innermost function of the user's.
  /// Reducers' callbacks run only after a steal, so their steps must not shift the numbers of the others.
  unsigned depthInReducers = 0;

private:
  struct OpenRegion {
    const RegionPair *region;
    std::shared_ptr<bool> isSynced;
  };
  struct Count {
    const char *function;
    std::array<std::uint64_t, kStepKindNames.size()> steps;
  };

  std::shared_ptr<Task> parent_;
  std::uint64_t ordinal_ = 0;
  std::uint64_t spawnCount_ = 0;
  bool hasEnded_ = false;
  std::shared_ptr<bool> isSynced_;
  std::vector<OpenRegion> openRegions_;
  std::vector<Count> counts_; ///< The latest function is last.
};

struct Step {
  std::shared_ptr<Task> task;
  const Location *location;
  const Location *usersLocation;
  StepKind kind;
  std::uint64_t occurrence;
  void *address;
  std::size_t size;
  ValueType type;
  bool sharesInstruction;

  [[nodiscard]] const char *function() const { return usersLocation->function.get(); }
  [[nodiscard]] StepName name() const { return {task->path(), function(), kind, occurrence}; }
  [[nodiscard]] bool isNamed(const StepName &name) const;
  /// Whether the order of the two can matter.
  [[nodiscard]] bool conflictsWith(const Step &other) const;
};

} // namespace spawnsan::witness
