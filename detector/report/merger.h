// Joins the findings of several processes or runs.
#pragma once

#include "detector/report/race_id.h"

#include <map>

namespace spawnsan::report {

class Merger {
public:
  /// Each race is filed as its `suppression` says, whichever of the two lists it comes in.
  void add(Report part);

  [[nodiscard]] Report result() &&;

private:
  void add(Race race);

  Report whole_;
  std::map<std::tuple<RaceKey, Suppressor, std::string>, std::size_t> indices_;
  std::map<std::pair<RaceKey, std::string>, Doubt> doubts_;
  std::map<Location, SpawnSite> spawnSites_;
};

} // namespace spawnsan::report
