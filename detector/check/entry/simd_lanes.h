// Checks the iterations of an OpenMP `simd` loop as children of one sync region.
//
// Lanes keep a dependence that runs forward in the body of the loop. An iteration also follows those that are
// `safelen` or more before it.
#pragma once

#include "detector/core/findings.h"
#include "detector/report/model.h"
#include "runtime/abi/sites.h"

#include <memory>
#include <vector>

namespace spawnsan {

struct Checker;
namespace simd {
struct Loop;
} // namespace simd

class SimdLanes {
  struct Apart;
  struct Loop {
    std::size_t level; ///< In the SP-bags.
    const Location *place;
    const simd::Loop *body;         ///< Null if the loop has no lanes of its own.
    std::shared_ptr<Apart> apart{}; ///< Set if each lane is a strand that ends in a bag of its own.
  };

public:
  using OfFiber = std::vector<Loop>;

  explicit SimdLanes(Checker &checker) : checker_(checker) {}

  void describe(const simd::Loop &body) { described_ = &body; }
  void begin(const void *frame, bool hasLanes);
  void next();
  void end();

  [[nodiscard]] bool any() const { return !loops_.empty(); }
  [[nodiscard]] bool isInLane() const { return any() && loops_.back().body; }
  void exchange(OfFiber &other) { loops_.swap(other); }

  /// Whether the conflict is between two iterations of a `simd` loop.
  [[nodiscard]] bool separate(const Conflict &conflict) const { return !loops_.empty() && loopOf(conflict); }
  /// For such a conflict: whether the lanes make its accesses in this order.
  [[nodiscard]] bool keepOrderOf(const Conflict &conflict) const;
  void showLoopIn(report::Race &race) const;

private:
  void beginLane();
  void endLane();
  [[nodiscard]] const Loop *loopOf(const Conflict &conflict) const;

  Checker &checker_;
  std::vector<Loop> loops_;
  const simd::Loop *described_ = nullptr;
};

} // namespace spawnsan
