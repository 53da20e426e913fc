#include "detector/report/formats.h"
#include "detector/report/source_text.h"
#include "tests/report/examples.h"

#include <nlohmann/json.hpp>

namespace spawnsan::report {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::ptrdiff_t countOfLevel(const std::string &commands, const std::string &level) {
  return std::ranges::count_if(splitLines(commands),
                               [&](std::string_view line) { return line.starts_with("::" + level); });
}

/// Each is in a function of its own, and so has a cause of its own.
std::vector<Race> unrelatedCopies(int count, const Race &race) {
  std::vector<Race> races(count, race);
  for (Race &each : races) each.first.stack.back().function += std::to_string(count--);
  return races;
}

TEST(Annotations, ShowControlCharactersByName) {
  Race race = exampleRace();
  for (Frame &frame : race.first.stack) frame.position.file = "a\033[2J\r.c";
  const std::string commands = renderAnnotations({{race}, {"b\a"}, {}});
  EXPECT_THAT(commands, HasSubstr("a<U+001B>[2J<U+000D>.c,line=1,"));
  EXPECT_EQ(commands.find_first_of("\033\r\a"), std::string::npos);
}

TEST(Annotations, CountWhatGitHubWouldDrop) {
  const std::string commands =
      renderAnnotations({unrelatedCopies(30, exampleRace()), std::vector<std::string>(10, "gap"), {}});
  EXPECT_EQ(countOfLevel(commands, "error"), 10);
  EXPECT_EQ(countOfLevel(commands, "warning"), 10);
  EXPECT_THAT(commands, HasSubstr("21 more causes"));
  EXPECT_THAT(commands, testing::Not(HasSubstr("more warnings")));
}

TEST(Annotations, CutALongMessageBetweenCharacters) {
  const std::string kept(4092, 'x');
  EXPECT_THAT(renderAnnotations({{}, {kept + "ééé"}, {}}), testing::EndsWith("::" + kept + "...\n"));
}

TEST(Sarif, GivesUpCallChainsBeforeRaces) {
  Race race = exampleRace();
  for (int depth = 0; depth < 600; ++depth)
    race.first.stack.insert(race.first.stack.begin() + 1, frameAt(std::string(1000, 'f'), 10 + depth, 1));
  const json log = json::parse(renderSarif({unrelatedCopies(8, race), {}, {}}));
  EXPECT_LT(log.dump().size(), 10'000'000);
  const json &run = log["runs"][0];
  ASSERT_EQ(run["results"].size(), 8);
  EXPECT_EQ(run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].size(), 500);
  EXPECT_FALSE(run["results"][7].contains("codeFlows"));
  EXPECT_THAT(run["invocations"].dump(), HasSubstr("8 of 8 causes, and call chains for 4"));
}

} // namespace
} // namespace spawnsan::report
