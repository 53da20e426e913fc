// The memory that each worker has its own copy of: thread-local variables, and the heap blocks that they own.
//
// A thread-local pointer may as well lead to shared data, so it owns a block only on further evidence: the
// block was allocated straight into it, or by a parallel strand, or by the library for a container.
#pragma once

#include "detector/core/detector.h"

namespace spawnsan {

class ThreadLocals {
public:
  explicit ThreadLocals(Detector &detector) : detector_(detector) {}

  /// A variable with a destructor.
  void addContainer(std::span<const char> variable) { containers_.push_back(variable); }

  /// As by pthread_setspecific.
  void setKey(unsigned key, const void *value);

  bool holds(const Conflict &conflict);

private:
  using Bytes = std::span<const char>;

  bool isVariable(std::uintptr_t address);
  [[nodiscard]] std::vector<Bytes> variablesAndKeys() const;
  [[nodiscard]] bool mayOwn(const HeapBlock &block, bool isInContainer) const;
  void adoptPointees(const Conflict &conflict);
  bool adoptAllFrom(std::vector<Bytes> roots, bool areContainers, const HeapBlock &sought);

  Detector &detector_;
  std::vector<Bytes> containers_;
  std::vector<const void *> keyedValues_;
  Bytes lastSegment_;
};

} // namespace spawnsan
