#include "detector/report/json.h"

#include "detector/report/race_id.h"
#include "tests/report/examples.h"

#include <nlohmann/json.hpp>

namespace spawnsan::report {
namespace {
using nlohmann::json;

TEST(Json, FollowsSchemaOne) {
  json expected = json::parse(R"({
    "schema": 1, "verdict": "race", "notes": ["a gap", "a note"], "warnings": ["a gap"],
    "suppressed": [], "doubts": [], "rules": [], "spawn_sites": [], "source_root": "",
    "races": [{
      "count": 1, "fingerprint": "",
      "object": {"storage": "stack", "name": "x", "file": "foo.c", "directory": "", "line": 3, "column": 7,
                 "size": 4, "offset": 0},
      "first": {"kind": "write", "size": 4, "stack": [
        {"function": "bar", "file": "foo.c", "directory": "", "line": 1, "column": 23},
        {"function": "main", "file": "foo.c", "directory": "", "line": 4, "column": 3, "spawn": true, "forks": true}]},
      "second": {"kind": "read", "size": 4, "stack": [
        {"function": "main", "file": "foo.c", "directory": "", "line": 5, "column": 10}]}}]})");
  const std::string id = raceId(exampleRace());
  expected["races"][0]["id"] = id;
  expected["causes"][0] = {{"id", id},
                           {"races", json::array({id})},
                           {"objects", json::array({"local variable 'x'"})},
                           {"construct", expected["races"][0]["first"]["stack"][1]}};
  EXPECT_EQ(json::parse(renderJson({{exampleRace()}, {"a gap"}, {"a note"}})), expected);
}

TEST(Json, AGapMakesARunIncompleteAndANoteDoesNot) {
  EXPECT_EQ(json::parse(renderJson({{}, {"a gap"}, {}}))["verdict"], "incomplete");
  EXPECT_EQ(json::parse(renderJson({{}, {}, {"a note"}}))["verdict"], "clean");
}

TEST(Json, IsValidWhateverBytesAPathHolds) {
  Race race = exampleRace();
  race.object.position.file = "caf\xE9 \"1\"\n.c";
  EXPECT_EQ(json::parse(renderJson({{race}, {}, {}}))["races"][0]["object"]["file"], "caf\uFFFD \"1\"\n.c");
}

using JsonFile = InScratchDirectory;

TEST_F(JsonFile, ReadsBackEveryField) {
  Race race = exampleRace();
  race.object = {Storage::Heap, "", {"foo.c", "/a", 2, 3}, 40, 8, {libraryFrame("new")}};
  race.first.stack[0].folded = race.mayBePerWorker = true;
  race.first.stack[1].construct = Construct::Loop;
  race.fingerprint = "0123456789abcdef";
  race.suppression = {Suppressor::Rule, "race:bar"};
  const std::string text = renderJson({{exampleRace()},
                                       {"a gap"},
                                       {"a note"},
                                       {race},
                                       {},
                                       {"race:bar"},
                                       {{race.object.position, true}},
                                       "/a"});
  appendToFile("report.json", text);
  EXPECT_EQ(renderJson(readJson("report.json")), text);
}

} // namespace
} // namespace spawnsan::report
