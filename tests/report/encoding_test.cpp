#include "detector/report/encoding.h"

#include <gtest/gtest.h>

namespace spawnsan::report {
namespace {

TEST(Encoding, LeavesUtf8Alone) { EXPECT_EQ(toUtf8("aé漢\U0001F600"), "aé漢\U0001F600"); }

TEST(Encoding, ReplacesWhatIsNotUtf8) {
  EXPECT_EQ(toUtf8("caf\xE9.c"), "caf\uFFFD.c");
  EXPECT_EQ(toUtf8("\xE6\xBC"), "\uFFFD") << "cut short";
  EXPECT_EQ(charactersOf("é//\xFF\U0001F600"), U"é//\uFFFD\U0001F600");
}

TEST(Encoding, UnpacksWhatStoredSchedulesHold) { EXPECT_EQ(unpackBytes("cafÃ© é"), "café \xE9"); }

TEST(Encoding, PacksEveryByteReversibly) {
  std::string bytes = "é";
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  const std::string packed = packBytes(bytes);
  EXPECT_EQ(toUtf8(packed), packed);
  EXPECT_EQ(unpackBytes(packed), bytes);
}

} // namespace
} // namespace spawnsan::report
