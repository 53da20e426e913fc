// A hand-over that was sound in one phase is tried again in some later ones, since a later round may skip the
// wait that made it so.
#pragma once

#include "detector/check/trials/doubts.h"
#include "detector/core/detector.h"

#include <bitset>
#include <unordered_map>

namespace spawnsan {

class Retries {
public:
  /// The program acquires something at the call that it is making. Unchecked code, such as an allocator's,
  /// varies.
  void noteAcquire(const Detector &detector, Handle call) {
    if (!detector.isCheckingEnabled() || call == kNobody) return;
    const Handle caller = detector.state().recordFor(call).caller;
    const std::uint64_t both =
        (placeOf(detector.siteKeyOf(caller)) << 32) + placeOf(detector.siteKeyOf(call));
    sites_[both * kGoldenRatio >> (64 - kHashBits)] = true;
  }
  /// For the first time in this phase.
  void noteArising(Doubt &doubt) {
    if (doubt.key.grounds.isHandedOver) arisen_.push_back(&doubt);
  }

  /// Returns the doubts of earlier phases that deserve it in this one, which took that much effort.
  std::vector<Doubt *> endPhase(std::uint64_t effort);

private:
  static constexpr unsigned kHashBits = 10;
  using Sites = std::bitset<1U << kHashBits>;

  /// The part that is the same wherever the program is loaded.
  static std::uint64_t placeOf(SiteKey site) {
    return site.groupAndSite % (platform::kPageSize << kSiteBits);
  }

  /// Of the phases in which a doubt has arisen.
  struct Rounds {
    unsigned count = 0;
    Sites commonSites = ~Sites();
  };

  std::vector<Doubt *> arisen_;
  Sites sites_; ///< In this phase.
  std::unordered_map<const Doubt *, Rounds> rounds_;
  unsigned shortPhases_ = 0;
  unsigned unlikePhases_ = 0;
};

} // namespace spawnsan
