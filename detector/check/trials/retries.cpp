#include "detector/check/trials/retries.h"

namespace spawnsan {

std::vector<Doubt *> Retries::endPhase(std::uint64_t effort) {
  constexpr std::uint64_t kShortPhase = 1 << 12;
  constexpr unsigned kMostShortPhases = 8;
  constexpr unsigned kMostUnlikePhases = 8;
  const std::uint64_t sites = std::exchange(sites_, 0);
  const bool isShort = effort <= kShortPhase && shortPhases_ < kMostShortPhases;
  const auto hadOtherSite = [&](std::uint64_t tried) { return (tried & ~sites) != 0; };
  std::vector<Doubt *> chosen;
  for (Doubt *doubt : arisen_) {
    std::vector<std::uint64_t> &tried = triedSites_[doubt];
    if (!tried.empty()) {
      if (!isShort && (unlikePhases_ == kMostUnlikePhases || !std::ranges::all_of(tried, hadOtherSite)))
        continue;
      chosen.push_back(doubt);
    }
    tried.push_back(sites);
  }
  arisen_.clear();
  if (!chosen.empty()) ++(isShort ? shortPhases_ : unlikePhases_);
  return chosen;
}

} // namespace spawnsan
