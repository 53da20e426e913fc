#include "detector/check/trials/retries.h"

namespace spawnsan {

std::vector<Doubt *> Retries::endPhase(std::uint64_t effort) {
  constexpr std::uint64_t kShortPhase = 1 << 12;
  constexpr unsigned kMostShortPhases = 8;
  constexpr unsigned kMostUnlikePhases = 4;
  const Sites sites = std::exchange(sites_, {});
  const bool isShort = effort <= kShortPhase && shortPhases_ < kMostShortPhases;
  std::vector<Doubt *> chosen;
  for (Doubt *doubt : arisen_) {
    Rounds &earlier = rounds_[doubt];
    // The first round alone has sites of its own, where something is initialised.
    const bool lacksSite = earlier.count >= 2 && (earlier.commonSites & ~sites).any();
    if (isShort ? earlier.count != 0 : lacksSite && unlikePhases_ < kMostUnlikePhases)
      chosen.push_back(doubt);
    earlier = {earlier.count + 1, earlier.commonSites & sites};
  }
  arisen_.clear();
  if (!chosen.empty()) ++(isShort ? shortPhases_ : unlikePhases_);
  return chosen;
}

} // namespace spawnsan
