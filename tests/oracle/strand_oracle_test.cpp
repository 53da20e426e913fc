// Compares the detector with brute force on random programs whose strands are not series-parallel. Each
// --gtest_repeat of a --gtest_shuffle run takes new seeds.
#include "tests/oracle/excuses.h"
#include "tests/oracle/strand_dag.h"
#include "tests/oracle/strand_player.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace spawnsan::oracle {
namespace {

struct Tally {
  unsigned racy = 0;
  unsigned clean = 0; ///< Variables that are written, and do not race.
};

LabelledRace labelled(EventPair race) {
  return {race.first, race.second, labelOfSite(race.first), labelOfSite(race.second)};
}

/// For the accesses to one variable.
void compareLabels(const std::vector<std::size_t> &events, const std::vector<EventPair> &races,
                   const Excuses &excuses, const std::function<bool(EventPair)> &isRace) {
  std::vector<LabelledRace> all;
  for (const std::size_t later : events)
    for (const std::size_t earlier : events)
      if (earlier < later && isRace({earlier, later})) all.push_back(labelled({earlier, later}));
  std::vector<LabelledRace> found;
  for (const EventPair &race : races)
    if (std::ranges::binary_search(events, race.second)) found.push_back(labelled(race));
  expectNoneHidden(all, found, excuses);
}

/// Every report is of a race, and the first access to race on a variable is reported.
void compare(const StrandProgram &program, const std::vector<EventPair> &races, const Excuses &excuses,
             Tally &tally) {
  const StrandDag dag(program);
  const auto isRace = [&](EventPair pair) {
    const StrandEvent &first = program[pair.first];
    const StrandEvent &second = program[pair.second];
    return first.variable == second.variable &&
           (first.op == StrandOp::Write || second.op == StrandOp::Write) &&
           !(first.isLocked && second.isLocked) && !dag.before(pair.second)[pair.first];
  };
  for (const EventPair &race : races)
    EXPECT_TRUE(isRace(race)) << "false race " << testing::PrintToString(race);

  std::map<unsigned, std::vector<std::size_t>> accesses;
  for (std::size_t index = 0; index < program.size(); ++index)
    if (program[index].isAccess()) accesses[program[index].variable].push_back(index);
  for (const auto &entry : accesses) {
    const std::vector<std::size_t> &events = entry.second;
    const auto first = std::ranges::find_if(events, [&](std::size_t later) {
      return std::ranges::any_of(
          events, [&](std::size_t earlier) { return earlier < later && isRace({earlier, later}); });
    });
    if (first == events.end()) {
      // The last write is the root's, after it has joined everything.
      tally.clean += std::any_of(events.begin(), events.end() - 1,
                                 [&](std::size_t event) { return program[event].op == StrandOp::Write; })
                         ? 1
                         : 0;
      continue;
    }
    ++tally.racy;
    if (!excuses.pairs.empty()) compareLabels(events, races, excuses, isRace);
    EXPECT_NE(std::ranges::find(races, *first, &EventPair::second), races.end())
        << "missed the race at " << *first;
  }
}

class StrandOracle : public testing::TestWithParam<StrandRecipe> {};

TEST_P(StrandOracle, FindsExactlyTheRacyVariables) {
  const StrandRecipe &recipe = GetParam();
  const std::uint64_t round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  Tally tally;
  for (std::uint64_t seed = round * recipe.programs; seed < (round + 1) * recipe.programs; ++seed) {
    const StrandProgram program = generate(recipe, seed);
    DetectorOptions options;
    if (seed % 4 == 0) options.limits.leastInterval = 1 + (seed % 13);
    const Excuses excuses = excusesFor(seed);
    compare(program, play(program, options, excuses), excuses, tally);
    ASSERT_FALSE(HasFailure()) << "seed " << seed << ":\n" << listing(program);
  }
  // The programs must fall on both sides.
  EXPECT_GT(tally.racy, recipe.programs / 2);
  EXPECT_GT(tally.clean, recipe.programs / 2);
}

INSTANTIATE_TEST_SUITE_P(, StrandOracle, testing::ValuesIn(strandRecipes()),
                         [](const auto &test) { return std::string(test.param.name); });

} // namespace
} // namespace spawnsan::oracle
