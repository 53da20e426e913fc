#include "detector/report/baseline.h"

#include "detector/report/fingerprint.h"
#include "tests/report/examples.h"

namespace spawnsan::report {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

class Baselines : public InScratchDirectory {
protected:
  /// Of a race of the last `+=` in the text with itself.
  std::string fingerprintIn(const std::string &text, const std::string &function = "add") {
    const std::string directory = std::to_string(++checkouts_);
    std::filesystem::create_directory(directory);
    appendToFile(directory + "/foo.c", text);
    const std::string before = text.substr(0, text.rfind("+="));
    const SourcePosition position{"foo.c", directory,
                                  static_cast<unsigned>(std::ranges::count(before, '\n') + 1),
                                  static_cast<unsigned>(before.size() - before.rfind('\n'))};
    Race race;
    race.first.stack = race.second.stack = {{.function = function, .position = position}};
    return fingerprintOf(race);
  }

  static Race raceOnLine(unsigned line) {
    Race race = exampleRace();
    race.second.stack[0].position.line = line;
    race.fingerprint = "0123456789abcdef";
    return race;
  }

private:
  int checkouts_ = 0;
};

TEST_F(Baselines, AFingerprintSurvivesLayoutAndComments) {
  const std::string original = fingerprintIn("x += 1;\n");
  EXPECT_EQ(fingerprintIn("\r\n\r\n\t/* why */ x+=1;  // why\r\n"), original);
  EXPECT_NE(fingerprintIn("y += 1;\n"), original);
  EXPECT_NE(fingerprintIn("x += 1;\n", "other"), original);
}

TEST_F(Baselines, AFingerprintIgnoresInstantiationsAndTheNumbersOfLambdas) {
  EXPECT_EQ(fingerprintIn("x += 1;", "f<int>()::$_0::operator()"),
            fingerprintIn("x += 1;", "f<g<char>>()::$_12::operator()"));
  EXPECT_NE(fingerprintIn("x += 1;", "step1"), fingerprintIn("x += 1;", "step2"));
}

TEST_F(Baselines, FingerprintsOfVersionOneDoNotChange) {
  EXPECT_EQ(fingerprintIn("x += 1;\n"), "fdd2bfe5662d930d");
  // That version took the quote for the start of a string, and so the comment for code.
  EXPECT_NE(fingerprintIn("x += '\"'; // why\n"), fingerprintIn("x += '\"';\n"));
}

TEST_F(Baselines, AnEntryExcusesOneRaceAcrossAllProcesses) {
  Race excusedByItsProcess = raceOnLine(6);
  excusedByItsProcess.suppression = {Suppressor::Baseline};
  Report report{{}, {}, {}, {excusedByItsProcess, excusedByItsProcess}};
  report.suppressed[1].second.stack[0].position.line = 7;
  EXPECT_THAT(applyBaseline({"0123456789abcdef", "ffffffffffffffff"}, report),
              ElementsAre("ffffffffffffffff"));
  EXPECT_THAT(report.races, SizeIs(1));
  EXPECT_THAT(report.suppressed, SizeIs(1));
}

TEST_F(Baselines, SignaturesOfVersionTwoDoNotChange) {
  appendToFile("foo.c", kExampleSource);
  EXPECT_EQ(signatureOf(exampleRace()), "b9d44a02f91f4dd5-db070ba0");
}

TEST_F(Baselines, AnEntryExcusesEveryColumnOfItsLinesOnOneObject) {
  Race otherColumn = exampleRace();
  ++otherColumn.second.stack[0].position.column;
  Race otherName = exampleRace();
  otherName.object.name = "y";
  Race namesake = exampleRace();
  ++namesake.object.position.line;
  Report report{{exampleRace(), otherColumn, otherName, namesake}, {}, {}};
  applyBaseline({signatureOf(exampleRace())}, report);
  EXPECT_THAT(report.suppressed, SizeIs(2));
  EXPECT_THAT(report.races, SizeIs(2));
}

TEST_F(Baselines, AnEntryOfVersionOneExcusesItsRaceOnEveryObject) {
  Report report{{raceOnLine(6), raceOnLine(6)}, {}, {}};
  report.races[1].object.name = "y";
  appendToFile("known", "spawnsan-baseline 1\n0123456789abcdef\n");
  applyBaseline(readBaseline("known"), report);
  EXPECT_THAT(report.suppressed, SizeIs(2));
}

TEST_F(Baselines, ReadsBackWhatItWrote) {
  Report report{{raceOnLine(6), raceOnLine(7)}, {}, {}};
  appendToFile("known", renderBaseline(report, {}));
  EXPECT_THAT(applyBaseline(readBaseline("known"), report), IsEmpty());
  EXPECT_EQ(report.verdict(), Verdict::Clean);
}

TEST_F(Baselines, NamesWhatIsWrongWithAFile) {
  for (const auto &[text, complaint] :
       {std::pair{"race:foo", ":1: this is not a baseline"},
        {"spawnsan-baseline 3", ":1: this version"},
        {"spawnsan-baseline 1\n\n<<<<<<< HEAD", ":3: expected a fingerprint"}}) {
    std::filesystem::remove("known");
    appendToFile("known", text);
    EXPECT_THAT([] { readBaseline("known"); }, ThrowsMessage<std::runtime_error>(HasSubstr(complaint)));
  }
}

} // namespace
} // namespace spawnsan::report
