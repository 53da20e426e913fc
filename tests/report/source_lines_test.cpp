#include "runtime/abi/source_lines.h"

#include <gmock/gmock.h>

namespace spawnsan {
namespace {

std::uint32_t hashOf(std::string_view line) { return factsOfLine({&line, 1}, 1).codeHash; }

TEST(SourceLines, ACommentCoversItsLineOrTheNext) {
  const auto lines = splitLines("a++; // spawnsan: ignore (a statistic)\r\n"
                                "b++;\r\n"
                                "  /*spawnsan:ignore*/\r\n"
                                "c++;\r\n"
                                "d += puts(\"\\\"// spawnsan: ignore\");\r\n"
                                "e++; // spawnsan: ignored\r\n"
                                "f = '\"'; /* spawnsan: ignore */\r\n"
                                "g++;\r\n"
                                "// h++; // spawnsan: ignore\r\n"
                                "i++;\r\n"
                                "j++; // NOLINT // spawnsan: ignore\r\n");
  std::vector<unsigned> ignored;
  for (const unsigned line : {0, 1, 2, 4, 5, 6, 7, 8, 10, 11, 12})
    if (factsOfLine(lines, line).isIgnored) ignored.push_back(line);
  EXPECT_THAT(ignored, testing::ElementsAre(1, 4, 7, 11));
}

TEST(SourceLines, TheHashIsOfTheCodeAlone) {
  EXPECT_EQ(hashOf("\xEF\xBB\xBF\t/* why */ x += '\"'; // why"), hashOf("x+='\"';"));
  EXPECT_EQ(hashOf("x++; /* not closed"), hashOf("x++;"));
  EXPECT_NE(hashOf("puts(\"//a\");"), hashOf("puts(\"//b\");"));
}

} // namespace
} // namespace spawnsan
