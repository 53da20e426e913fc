// Checks the iterations of an OpenMP `simd` loop as children of one sync region.
//
// Lanes keep a dependence that runs forward in the text of the loop, or over more iterations than `safelen`.
// One writer and one reader for each byte cannot prove that of every conflict, so a conflict that may be of
// this kind makes the run incomplete.
#pragma once

#include "detector/core/findings.h"
#include "detector/report/model.h"
#include "runtime/abi/sites.h"

#include <map>
#include <vector>

namespace spawnsan {

struct Checker;

class SimdLanes {
  struct Loop {
    std::size_t level; ///< In the SP-bags.
    const Location *place;
    bool allowsAnyLength;
  };

public:
  using OfFiber = std::vector<Loop>;

  explicit SimdLanes(Checker &checker) : checker_(checker) {}

  void begin(const void *frame, bool allowsAnyLength);
  void next();
  void end();

  [[nodiscard]] bool any() const { return !loops_.empty(); }
  void exchange(OfFiber &other) { loops_.swap(other); }

  /// Whether the conflict is between two iterations of a `simd` loop.
  [[nodiscard]] bool separate(const Conflict &conflict) const { return !loops_.empty() && loopOf(conflict); }
  bool mayAllow(const Conflict &conflict);
  void showLoopIn(report::Race &race) const;

private:
  using Sites = std::pair<const Site *, const Site *>;

  [[nodiscard]] const Loop *loopOf(const Conflict &conflict) const;

  Checker &checker_;
  std::vector<Loop> loops_;
  std::map<std::pair<const Location *, Sites>, bool> allowed_;
};

} // namespace spawnsan
