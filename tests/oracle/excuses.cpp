#include "tests/oracle/excuses.h"

#include <gtest/gtest.h>

#include <random>

namespace spawnsan::oracle {

Excuses excusesFor(std::uint64_t seed) {
  Excuses excuses;
  if (seed % 5 < 3) return excuses;
  std::mt19937_64 random(seed);
  // Every label, as while a baseline is written; or only some, so that the others stay on the fast path.
  const Label named = 1 + (random() % kLabelCount);
  const bool isRule = random() % 2 == 0;
  for (Label first = 1; first <= named; ++first)
    for (Label second = first; second <= (isRule ? kLabelCount : named); ++second)
      if (isRule || random() % 4 != 0) excuses.pairs.emplace(first, second);
  if (random() % 3 != 0) excuses.lastWatched = named;
  return excuses;
}

void expectNoneHidden(const std::vector<LabelledRace> &all, const std::vector<LabelledRace> &found,
                      const Excuses &excuses) {
  const auto isExcused = [&](const LabelledRace &race) { return excuses.cover(race.first, race.second); };
  std::set<std::size_t> setAside;
  std::set<std::pair<std::size_t, Label>> met;
  for (const LabelledRace &race : found) {
    if (isExcused(race)) setAside.insert(race.later);
    met.emplace(race.later, race.first);
  }
  for (const LabelledRace &race : all) {
    if (!setAside.contains(race.earlier) && !excuses.watches(race.first)) continue;
    EXPECT_TRUE(met.contains({race.later, race.first}))
        << "event " << race.later << " did not meet event " << race.earlier << ", or one with its label";
  }
  if (excuses.lastWatched != kNoLabel)
    EXPECT_EQ(std::ranges::all_of(found, isExcused), std::ranges::all_of(all, isExcused));
}

} // namespace spawnsan::oracle
