// Checks that the conflicts which are set aside hide no others.
#pragma once

#include "tests/oracle/player.h"

namespace spawnsan::oracle {

struct LabelledRace {
  std::size_t earlier; ///< An event. Not needed for the races that the detector found.
  std::size_t later;
  Label first;
  Label second;
};

/// None for three seeds in five.
Excuses excusesFor(std::uint64_t seed);

/// For one byte, with all of its races by brute force.
void expectNoneHidden(const std::vector<LabelledRace> &all, const std::vector<LabelledRace> &found,
                      const Excuses &excuses);

} // namespace spawnsan::oracle
