// Memory that a program divides among its workers. A checked run has one worker, which uses one part for all.
#pragma once

#include "detector/check/memory/objects.h"

namespace spawnsan {

class PerWorkerMemory {
public:
  PerWorkerMemory(const Detector &detector, Objects &objects) : detector_(detector), objects_(objects) {}

  void add(std::uintptr_t start, std::size_t size);
  /// The object in these bytes has ended, or a new one starts there.
  void forget(std::uintptr_t start, std::size_t size) {
    if (!ranges_.empty()) erase(start, size);
  }
  [[nodiscard]] bool excuses(const Conflict &conflict) const { return !ranges_.empty() && covers(conflict); }

  void noteWorkerQuery() { lastQuery_ = detector_.state().header.nextRecord; }
  /// Whether the race looks like one on the first worker's element of an array.
  [[nodiscard]] bool suggests(const Conflict &conflict, const report::Object &object) const;

private:
  struct Range {
    std::uintptr_t start;
    /// No hook sees every death of a local, so it is looked up again at each conflict.
    const Variable *local;
  };

  void erase(std::uintptr_t start, std::size_t size);
  [[nodiscard]] bool covers(const Conflict &conflict) const;
  [[nodiscard]] const Variable *localAt(std::uintptr_t address) const;

  const Detector &detector_;
  Objects &objects_;
  std::map<std::uintptr_t, Range> ranges_; ///< Disjoint, by their ends.
  RecordId lastQuery_ = 0;
};

} // namespace spawnsan
