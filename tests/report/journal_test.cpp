#include "detector/report/journal.h"

#include "detector/report/json.h"
#include "tests/report/examples.h"

namespace spawnsan::report {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Journals : public testing::Test {
protected:
  JournalWriter newProcess(const std::string &name) {
    journals_.emplace_back();
    JournalWriter writer([this, index = journals_.size() - 1](const std::string &record) {
      journals_[index].records.push_back(record);
    });
    writer.started(name);
    return writer;
  }

  JournalWriter processThatSpawned() {
    JournalWriter writer = newProcess("prog");
    writer.spawned();
    return writer;
  }

  std::vector<Journal> journals_;
};

TEST_F(Journals, NoProcessIsIncomplete) {
  EXPECT_THAT(readJournals(journals_).gaps, ElementsAre(HasSubstr("no instrumented program ran")));
}

TEST_F(Journals, OneProcessMustSpawn) {
  newProcess("idle").finished();
  EXPECT_THAT(readJournals(journals_).gaps, ElementsAre(HasSubstr("nothing was spawned")));
  processThatSpawned().finished();
  EXPECT_EQ(readJournals(journals_).verdict(), Verdict::Clean);
}

TEST_F(Journals, KeepsEveryFieldAndByteOfARace) {
  Race race = exampleRace();
  race.object = {
      Storage::Heap, "", {"caf\xE9.c", "/é", 2, 3}, 40, 8, {libraryFrame("new"), frameAt("main", 2, 3)}};
  race.first.stack[0].folded = true;
  JournalWriter writer = processThatSpawned();
  writer.race(0, race);
  writer.finished();
  const Report report = readJournals(journals_);
  ASSERT_EQ(renderJson(report), renderJson({{race}, {}, {}}));
  EXPECT_EQ(report.races[0].object.position.file, "caf\xE9.c");
}

TEST_F(Journals, MergesWhatSeveralProcessesFound) {
  for (const std::uint64_t count : {3, 4}) {
    JournalWriter writer = processThatSpawned();
    writer.race(0, exampleRace());
    writer.count(0, count);
    writer.note("a note");
    writer.incomplete("a gap");
    writer.finished();
  }
  const Report report = readJournals(journals_);
  EXPECT_THAT(report.races, ElementsAre(testing::Field(&Race::count, 7)));
  EXPECT_THAT(report.notes, ElementsAre("a note"));
  EXPECT_THAT(report.gaps, ElementsAre("a gap"));
}

TEST_F(Journals, TellsFilesApartByTheirWholePaths) {
  for (const auto &[directory, file] : {std::pair{"/a", "foo.c"}, {"/b", "foo.c"}, {"/b", "../a/foo.c"}}) {
    Race race = exampleRace();
    race.first.stack[0].position = race.second.stack[0].position = {file, directory, 1, 1};
    processThatSpawned().race(0, race);
  }
  EXPECT_THAT(readJournals(journals_).races,
              ElementsAre(testing::Field(&Race::count, 2), testing::Field(&Race::count, 1)));
}

TEST_F(Journals, KeepsTheRacesOfAProcessThatWasKilled) {
  processThatSpawned().race(0, exampleRace());
  const Report report = readJournals(journals_);
  EXPECT_EQ(report.races.size(), 1);
  EXPECT_THAT(report.gaps, ElementsAre(HasSubstr("'prog' did not reach a normal exit")));
}

TEST_F(Journals, ADamagedRecordIsNeverClean) {
  processThatSpawned().finished();
  journals_.back().records.emplace_back("nonsense\n");
  EXPECT_THAT(readJournals(journals_).gaps, ElementsAre(HasSubstr("could not be read")));
}

TEST_F(Journals, OneOfALaterVersionIsNamedAndNotRead) {
  journals_.push_back({{R"({"event":0,"version":99,"text":"new"})", R"({"event":4,"text":"not a note"})"}});
  const Report report = readJournals(journals_);
  EXPECT_THAT(report.gaps, ElementsAre(HasSubstr("'new' are from another version of SpawnSan")));
  EXPECT_THAT(report.notes, IsEmpty());
}

TEST_F(Journals, AProcessMustFinishEvenIfItNeverSpawned) {
  processThatSpawned().finished();
  newProcess("early");
  EXPECT_THAT(readJournals(journals_).gaps, ElementsAre(HasSubstr("'early' did not reach a normal exit")));
  journals_.back().mayBeRunning = true;
  EXPECT_THAT(readJournals(journals_).gaps, ElementsAre(HasSubstr("'early' had not finished")));
}

TEST_F(Journals, AProcessThatResumesMustFinishAgain) {
  JournalWriter writer = processThatSpawned();
  writer.finished();
  writer.resumed();
  EXPECT_EQ(readJournals(journals_).verdict(), Verdict::Incomplete);
  writer.finished();
  EXPECT_EQ(readJournals(journals_).verdict(), Verdict::Clean);
}

} // namespace
} // namespace spawnsan::report
