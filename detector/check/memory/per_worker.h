// Memory that a program says is divided among its workers, so that no trial need show it.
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
};

} // namespace spawnsan
