// Finds, in a trial, what the first side has taken that the others then come to. That may be a lock, a ticket
// or a flag, so it goes by use and not by kind.
#pragma once

#include "detector/check/trials/plan.h"

#include <unordered_map>

namespace spawnsan {

class Takes {
public:
  explicit Takes(StrandId side) : side_(side) {}

  // Before the hold. A step is approached, and made unless the hold comes between.
  void approach(strands::Step step, const volatile void *object);
  void noteStep(const Strand &strand, strands::Step step, const volatile void *object);
  /// During the hold, another strand uses that object.
  void meet(const volatile void *object);

  /// The likeliest reason for a wait. Zero if the others have met nothing that the side took.
  [[nodiscard]] Point latestMet() const { return latestMet_.point; }
  /// What the side is about to give back may have made another skip its access, with no wait.
  [[nodiscard]] Point claimMet() const { return claimMet_; }

private:
  struct Take {
    Point point;
    std::uint64_t order = 0;
    bool isOpen = false;
  };

  bool isInSide(const Strand &strand);

  StrandId side_;
  std::pair<StrandId, bool> lastAsked_{};
  std::unordered_map<const volatile void *, Take> byObject_;
  std::uint64_t made_ = 0;
  const volatile void *claim_ = nullptr;
  Take latestMet_;
  Point claimMet_;
};

} // namespace spawnsan
