// Finds the earlier siblings that a task must follow, by the rules of OpenMP 5.2, section 15.9.5.
#pragma once

#include "runtime/openmp/libomp_types.h"

#include <span>
#include <unordered_map>
#include <vector>

namespace spawnsan::openmp {

/// Counts a scope's children that have dependences, from its last wait for all of its children.
using SiblingNumber = std::uint32_t;

class DependenceTable {
public:
  /// For a wait, or for a task that is not deferred. Both are over before the next sibling is made.
  [[nodiscard]] std::vector<SiblingNumber> predecessorsOf(std::span<const Dependence> dependences) const;

  struct Placement {
    std::vector<SiblingNumber> predecessors;
    std::vector<char *> mutexes; ///< Tasks with one in common do not overlap.
    std::vector<const char *> newMutexes;
  };

  /// Gives the task the next SiblingNumber.
  Placement add(std::span<const Dependence> dependences);

private:
  struct History {
    Dependence::Kind kind = Dependence::InOut;
    std::vector<SiblingNumber> latest; ///< They have that kind, and do not follow each other by this address.
    std::vector<SiblingNumber> before;
    char mutex = 0; ///< Non-zero while a task has it.
  };

  [[nodiscard]] std::vector<SiblingNumber> find(std::span<const Dependence> dependences,
                                                bool isDeferred) const;

  std::unordered_map<std::uintptr_t, History> histories_;
  std::vector<SiblingNumber> lastOnAllMemory_; ///< At most one.
  SiblingNumber count_ = 0;
};

} // namespace spawnsan::openmp
