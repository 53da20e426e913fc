#include "detector/report/causes.h"

#include "detector/report/expressions.h"
#include "tests/report/examples.h"

namespace spawnsan::report {
namespace {
using Causes = InScratchDirectory;

Race raceBetween(unsigned spawnLine, unsigned laterLine) {
  Race race = exampleRace();
  race.first.stack.back().position.line = spawnLine;
  race.second.stack.back().position.line = laterLine;
  return race;
}

TEST_F(Causes, ShareASyncThatLiesBetweenTheAccessesOfEach) {
  const Report report{{raceBetween(4, 9), raceBetween(5, 7), raceBetween(8, 9)}, {}, {}};
  const std::vector<Cause> causes = causesOf(report);
  ASSERT_EQ(causes.size(), 2);
  EXPECT_THAT(causes[0].races, testing::ElementsAre(&report.races[1], &report.races[0]));
  EXPECT_EQ(causes[1].obstacle, "its source cannot be read");
}

TEST_F(Causes, SurviveASourceThatIsCutOffAnywhere) {
  const std::string source = std::string(kExampleSource) + "#pragma omp for \"\n R\"x( /* do if (' {[";
  const Report report{{exampleRace()}, {}, {}};
  for (std::size_t length = 0; length <= source.size(); ++length) {
    std::filesystem::remove("foo.c");
    appendToFile("foo.c", source.substr(0, length));
    EXPECT_EQ(causesOf(report).size(), 1);
  }
  EXPECT_EQ(causesOf(report).front().remedies.at(0).edits.at(0).text, "  cilk_sync;\n");
}

std::string_view operationOf(std::string_view text) {
  const std::vector<std::string_view> tokens = tokenise(text);
  const Statement statement{Statement::Kind::Plain, tokens};
  const std::optional<Update> update = asUpdate(statement);
  return update ? update->operation : "none";
}

TEST(Updates, AreThoseThatCommute) {
  for (const char *text : {"x++;", "--p->n;", "a[i] -= f(1, 2);", "x = x + y * z;", "x = y * z + x;"})
    EXPECT_EQ(operationOf(text), "+") << text;
  EXPECT_EQ(operationOf("x = std::max(x, y);"), "max");
  for (const char *text : {"x = x * 31 + y;", "x = x - y + z;", "x += x;", "x /= 2;", "*p++;", "y = x++;",
                           "x = y - x;", "x = max(x + 1, y);", "x += 1, y = 2;"})
    EXPECT_EQ(operationOf(text), "none") << text;
}

} // namespace
} // namespace spawnsan::report
