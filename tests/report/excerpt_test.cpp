#include "detector/report/excerpt.h"

#include "tests/report/examples.h"

#include <sys/stat.h>

namespace spawnsan::report {
namespace {

class Excerpt : public InScratchDirectory {
protected:
  static std::string excerptOf(const std::string &source, unsigned line, unsigned column) {
    std::filesystem::remove("a.c");
    appendToFile("a.c", source);
    return renderExcerpt({"a.c", "", line, column}, false);
  }
};

TEST_F(Excerpt, IsTheSameForEveryLineEnding) {
  for (const char *source : {"a\nb = 1;\nc", "a\r\nb = 1;\r\nc", "a\rb = 1;\rc", "a\nb = 1;"})
    EXPECT_EQ(excerptOf(source, 2, 3), "    2 | b = 1;\n      |   ^\n");
}

TEST_F(Excerpt, HidesAByteOrderMark) {
  EXPECT_EQ(excerptOf("\uFEFFb = 1;", 1, 6), excerptOf("b = 1;", 1, 3));
}

TEST_F(Excerpt, GivesAnInvalidByteOneColumn) {
  EXPECT_EQ(excerptOf("/*é*/x", 1, 7), "    1 | /*é*/x\n      |      ^\n");
  EXPECT_EQ(excerptOf("/*\xE9*/x", 1, 6), "    1 | /*\uFFFD*/x\n      |      ^\n");
}

TEST_F(Excerpt, PlacesTheCaretAfterTabsAndWideCharacters) {
  EXPECT_EQ(excerptOf("a\tx", 1, 3), "    1 | a       x\n      |         ^\n");
  EXPECT_EQ(excerptOf("漢x", 1, 4), "    1 | 漢x\n      |   ^\n");
}

TEST_F(Excerpt, CutsAHugeLineAroundTheCaret) {
  const std::string padding(100000, '.');
  const std::string text = excerptOf(padding + 'x' + padding, 1, 100001);
  EXPECT_LT(text.size(), 500);
  EXPECT_EQ(text.find('x'), text.find('^') - text.find('\n') - 1);
}

TEST_F(Excerpt, ToleratesASourceThatHasSinceShrunk) {
  EXPECT_EQ(excerptOf("x\n", 2, 1), "");
  EXPECT_EQ(excerptOf("x\n", 1, 50), "    1 | x\n      |  ^\n");
}

TEST_F(Excerpt, FindsARelativeFileFromWhereItWasCompiled) {
  std::filesystem::create_directory("src");
  appendToFile("src/a.c", "x\n");
  EXPECT_EQ(renderExcerpt({"a.c", "src", 1, 0}, false), "    1 | x\n");
  EXPECT_EQ(renderExcerpt({"a.c", "", 1, 0}, false), "");
}

TEST_F(Excerpt, DoesNotWaitOnAPipe) {
  ASSERT_EQ(mkfifo("pipe.c", 0600), 0);
  EXPECT_EQ(renderExcerpt({"pipe.c", "", 1, 1}, false), "");
}

} // namespace
} // namespace spawnsan::report
