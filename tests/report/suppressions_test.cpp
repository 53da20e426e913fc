#include "detector/report/suppressions.h"

#include "tests/report/examples.h"

namespace spawnsan::report {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Property;
using testing::ThrowsMessage;
using Suppressions = InScratchDirectory;

TEST_F(Suppressions, PatternsFollowThreadSanitizer) {
  EXPECT_TRUE(matchesPattern("foo", "ns::food"));
  EXPECT_TRUE(matchesPattern("^ns::*d$", "ns::food"));
  EXPECT_TRUE(matchesPattern("operator[]", "Row::operator[]"));
  EXPECT_FALSE(matchesPattern("^foo", "ns::food"));
  EXPECT_FALSE(matchesPattern("foo$", "ns::food"));
  EXPECT_FALSE(matchesPattern("f?o", "foo"));
  EXPECT_FALSE(matchesPattern("*", ""));
}

TEST_F(Suppressions, OnlyARuleWithASlashLooksAtTheAbsolutePath) {
  const Frame frame{.function = "add", .position = {"../vendor/list.c", "/home/tree/build", 1, 1}};
  EXPECT_TRUE(Rule{"^list.c$"}.matches(frame));
  EXPECT_TRUE(Rule{"tree/vendor/*"}.matches(frame));
  EXPECT_TRUE(Rule{"vendor"}.matches(frame));
  EXPECT_FALSE(Rule{"tree"}.matches(frame));
  EXPECT_FALSE(Rule{"tree"}.matches(Frame{.function = "add", .position = {"/home/tree/list.c", "", 1, 1}}));
}

TEST_F(Suppressions, OnlyGlobalsMatchByName) {
  Object object = exampleRace().object;
  EXPECT_FALSE(Rule{"x"}.matches(object));
  object.storage = Storage::Global;
  EXPECT_TRUE(Rule{"x"}.matches(object));
  EXPECT_FALSE((Rule{"x", /*isTopOnly=*/true}.matches(object)));
}

TEST_F(Suppressions, ReadsFilesAsPeopleSaveThem) {
  appendToFile("rules",
               "\xEF\xBB\xBFrace:ns::a\r\n\r\n  # why\r\n\trace_top : b c  # why\r\ndeadlock:d\rrace:e");
  EXPECT_THAT(readRules("rules"),
              ElementsAre(Property(&Rule::text, "race:ns::a"), Property(&Rule::text, "race_top:b c"),
                          Property(&Rule::text, "race:e")));
}

TEST_F(Suppressions, AMalformedLineIsNamedByItsNumber) {
  for (const std::string line : {"race", "race:", "races:foo", "foo"}) {
    appendToFile(line, "# first\r\n\r\n" + line);
    EXPECT_THAT([&] { readRules(line); }, ThrowsMessage<std::runtime_error>(HasSubstr(line + ":3: ")));
  }
  appendToFile("wide", std::string("\xFF\xFEr\0", 4));
  EXPECT_THAT([] { readRules("wide"); }, ThrowsMessage<std::runtime_error>(HasSubstr("UTF-16")));
}

} // namespace
} // namespace spawnsan::report
