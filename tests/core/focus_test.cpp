#include "detector/core/history/focus.h"

#include <gtest/gtest.h>

namespace spawnsan {
namespace {

constexpr std::uintptr_t kEdge = 5 * kChunkSize;

TEST(Focus, CoversEachGranuleOfARangeAcrossChunksAndNoOther) {
  Focus focus;
  focus.add({kEdge - 20, kEdge + kChunkSize + 1}, Focus::All);
  for (const std::uintptr_t inside : {kEdge - 32, kEdge - 1, kEdge, kEdge + kChunkSize + 15})
    EXPECT_TRUE(focus.covers(inside, /*writes=*/false)) << inside;
  for (const std::uintptr_t outside : {kEdge - 33, kEdge + kChunkSize + 16, kEdge + (3 * kChunkSize)})
    EXPECT_FALSE(focus.covers(outside, /*writes=*/true)) << outside;
}

TEST(Focus, CoversARangeThatTouchesOneGranule) {
  Focus focus;
  focus.add({kEdge + 64, kEdge + 65}, Focus::All);
  EXPECT_TRUE(focus.covers(Bytes{kEdge - (2 * kChunkSize), kEdge + 65}, /*writes=*/false));
  EXPECT_TRUE(focus.covers(Bytes{kEdge + 60, kEdge + 68}, /*writes=*/false));
  EXPECT_TRUE(focus.covers(Bytes{kEdge + 79, kEdge + kChunkSize + 1}, /*writes=*/false));
  EXPECT_FALSE(focus.covers(Bytes{kEdge - (2 * kChunkSize), kEdge + 64}, /*writes=*/true));
  EXPECT_FALSE(focus.covers(Bytes{kEdge + 80, kEdge + kChunkSize + 1}, /*writes=*/true));
  EXPECT_FALSE(focus.covers(Bytes{kEdge + 70, kEdge + 70}, /*writes=*/true));
}

TEST(Focus, OfBytesThatWereOnlyReadCoversWritesAlone) {
  Focus focus;
  const Bytes bytes{kEdge, kEdge + 100};
  focus.add(bytes, Focus::conflictingWith(/*writes=*/false));
  EXPECT_TRUE(focus.covers(bytes, /*writes=*/true));
  EXPECT_FALSE(focus.covers(bytes, /*writes=*/false));
  focus.add(bytes, Focus::conflictingWith(/*writes=*/true));
  focus.add(bytes, Focus::conflictingWith(/*writes=*/false));
  EXPECT_TRUE(focus.covers(bytes, /*writes=*/false));
}

} // namespace
} // namespace spawnsan
