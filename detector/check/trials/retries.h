// A hand-over that was sound in one phase is tried again in some later ones, since a later round may skip the
// wait that made it so.
#pragma once

#include "detector/check/trials/doubts.h"

#include <unordered_map>

namespace spawnsan {

class Retries {
public:
  /// The program acquires something there.
  void noteAcquire(SiteKey site) { sites_ |= std::uint64_t{1} << (site.groupAndSite * kGoldenRatio >> 58); }
  /// For the first time in this phase.
  void noteArising(Doubt &doubt) {
    if (doubt.key.grounds.isHandedOver) arisen_.push_back(&doubt);
  }

  /// Returns the doubts of earlier phases that deserve it in this one, which took that much effort.
  std::vector<Doubt *> endPhase(std::uint64_t effort);

private:
  /// Of the phases in which a doubt has arisen.
  struct Rounds {
    unsigned count = 0;
    std::uint64_t commonSites = UINT64_MAX;
  };

  std::vector<Doubt *> arisen_;
  std::uint64_t sites_ = 0; ///< A bit for each, in this phase.
  std::unordered_map<const Doubt *, Rounds> rounds_;
  unsigned shortPhases_ = 0;
  unsigned unlikePhases_ = 0;
};

} // namespace spawnsan
