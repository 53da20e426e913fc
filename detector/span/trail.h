// The charges along a path that others may branch from at any point, as those of OpenMP tasks do.
#pragma once

#include "runtime/abi/tally.h"

#include <memory>
#include <span>
#include <vector>

namespace spawnsan::span {

/// Copies share what they have in common.
class Trail {
public:
  void extend(std::span<const Charge> charges);
  /// At most one for each counter.
  [[nodiscard]] std::vector<Charge> charges() const;

private:
  struct Piece {
    std::shared_ptr<const Piece> before;
    std::vector<Charge> charges;
    unsigned depth = 0;
  };

  std::shared_ptr<const Piece> last_;
};

} // namespace spawnsan::span
