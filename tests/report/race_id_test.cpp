#include "detector/report/race_id.h"

#include "tests/report/examples.h"

namespace spawnsan::report {
namespace {

TEST(RaceId, IsEightHexDigits) { EXPECT_THAT(raceId(exampleRace()), testing::MatchesRegex("[0-9a-f]{8}")); }

TEST(RaceId, IgnoresOrderCallersAndLibraryFrames) {
  Race race = exampleRace();
  std::swap(race.first, race.second);
  race.first.stack.push_back(frameAt("caller", 20, 1));
  race.second.stack.insert(race.second.stack.begin(), libraryFrame("memcpy"));
  EXPECT_EQ(raceId(race), raceId(exampleRace()));
}

TEST(RaceId, TellsColumnsApart) {
  Race race = exampleRace();
  ++race.second.stack.front().position.column;
  EXPECT_NE(raceId(race), raceId(exampleRace()));
}

TEST(RaceId, TellsObjectsApart) {
  Race race = exampleRace();
  race.object.offset = 2;
  EXPECT_EQ(raceId(race), raceId(exampleRace()));
  ++race.object.position.line;
  EXPECT_NE(raceId(race), raceId(exampleRace()));
}

std::string idOfBlockFrom(Stack allocation) {
  Race race = exampleRace();
  race.object = {.storage = Storage::Heap, .name = {}, .position = {}, .allocation = std::move(allocation)};
  return raceId(race);
}

TEST(RaceId, FollowsAnAllocationUpToTheFunctionThatLeadsToBothAccesses) {
  const Frame wrapper = frameAt("xmalloc", 30, 1);
  const std::string id = idOfBlockFrom({wrapper, frameAt("main", 2, 1)});
  EXPECT_NE(idOfBlockFrom({wrapper, frameAt("main", 3, 1)}), id);
  EXPECT_EQ(idOfBlockFrom({wrapper, frameAt("main", 2, 1), frameAt("harness", 40, 1)}), id);
  EXPECT_EQ(idOfBlockFrom({libraryFrame("new"), wrapper, frameAt("xmalloc", 31, 1), frameAt("main", 2, 1)}),
            id);
}

} // namespace
} // namespace spawnsan::report
