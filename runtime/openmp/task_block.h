// The memory of an explicit task: this header, its descriptor and private variables, and its shared pointers.
#pragma once

#include "runtime/openmp/team.h"

namespace spawnsan::openmp {

class alignas(64) TaskBlock {
public:
  static TaskBlock &make(std::int32_t flags, std::size_t descriptorSize, std::size_t sharedsSize);
  static TaskBlock &of(TaskDescriptor *descriptor) { return reinterpret_cast<TaskBlock *>(descriptor)[-1]; }
  /// Copies its bytes.
  TaskBlock &clone();
  void discard();

  TaskDescriptor *descriptor() { return reinterpret_cast<TaskDescriptor *>(this + 1); }
  [[nodiscard]] std::span<const char> data() const {
    return {reinterpret_cast<const char *>(this + 1), descriptorSize_ + sharedsSize_};
  }
  [[nodiscard]] bool isDetached() const { return completion != &ownCompletion; }
  [[nodiscard]] bool has(std::int32_t flag) const { return (flags_ & flag) != 0; }

  std::optional<Task> task; ///< Once it has begun.
  /// Of a deferred task. It is on the heap if it has an event to wait for, and so may outlast this block.
  Completion ownCompletion;
  Completion *completion = &ownCompletion;
  bool isTarget = false;
  bool hasAnotherPart = false; ///< An untied task returns at each scheduling point, to be called again.

private:
  TaskBlock(std::int32_t flags, std::size_t descriptorSize, std::size_t sharedsSize)
      : flags_(flags), descriptorSize_(descriptorSize), sharedsSize_(sharedsSize) {}

  std::int32_t flags_;
  std::size_t descriptorSize_;
  std::size_t sharedsSize_;
};

} // namespace spawnsan::openmp
