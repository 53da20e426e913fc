// The order that dependences put among the children of one task.
#pragma once

#include "runtime/abi/events.h"

#include <queue>
#include <vector>

namespace spawnsan {

class SiblingOrder {
public:
  /// Returns the new child's number.
  SiblingNumber add(std::span<const SiblingNumber> predecessors);
  [[nodiscard]] SiblingNumber size() const { return static_cast<SiblingNumber>(nodes_.size()); }

  /// Until the next call, the running strand follows these children, and all that they follow.
  void follow(std::span<const SiblingNumber> children);
  /// Searches only as far back as it must, and goes on from there at the next question.
  bool isFollowed(SiblingNumber child);

private:
  struct Node {
    std::vector<SiblingNumber> predecessors;
    std::size_t chain;
    std::uint64_t reachedIn = 0;
  };

  /// Children that each follow the one before. To reach one is to reach all earlier ones.
  struct Chain {
    SiblingNumber last;
    SiblingNumber reached = 0;
    std::uint64_t reachedIn = 0;
  };

  void reach(SiblingNumber child);

  std::vector<Node> nodes_;
  std::vector<Chain> chains_;
  std::priority_queue<SiblingNumber> frontier_;
  std::uint64_t search_ = 1;
};

} // namespace spawnsan
