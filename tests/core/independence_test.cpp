#include "detector/core/order/independence.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

namespace spawnsan {
namespace {

bool conflictByBruteForce(std::span<const Reach> reaches, std::uint64_t last) {
  std::map<std::uint64_t, std::pair<unsigned, unsigned>> touchersAndWriters;
  for (const Reach &reach : reaches) {
    const auto [outer, inner] = reach.inner;
    for (std::uint64_t iteration = 0; iteration <= last; ++iteration) {
      for (std::uint64_t point = 0; point < (outer.mostRepeats + 1) * (inner.mostRepeats + 1); ++point) {
        const std::uint64_t start = reach.start + (iteration * reach.step) +
                                    (point / (inner.mostRepeats + 1) * outer.stride) +
                                    (point % (inner.mostRepeats + 1) * inner.stride);
        for (std::uint64_t byte = start; byte < start + reach.size; ++byte) {
          touchersAndWriters[byte].first |= 1U << iteration;
          touchersAndWriters[byte].second |= reach.writes << iteration;
        }
      }
    }
  }
  return std::ranges::any_of(touchersAndWriters, [](const auto &byte) {
    return byte.second.second != 0 && std::popcount(byte.second.first) > 1;
  });
}

TEST(Independence, IsNeverClaimedForIterationsThatConflict) {
  constexpr unsigned kLoops = 20000;
  unsigned claimed = 0;
  for (unsigned seed = 0; seed < kLoops; ++seed) {
    std::minstd_rand random(seed + 1);
    const auto between = [&](std::int64_t least, std::int64_t most) {
      return std::uniform_int_distribution(least, most)(random);
    };
    random.discard(2);
    const std::int64_t unit = between(1, 6);
    const std::int64_t usualStep = unit * between(-3, 3);
    std::array<Reach, 2> reaches{};
    for (Reach &reach : reaches) {
      reach.start = between(1000, 1020);
      reach.size = between(1, 3);
      reach.writes = &reach == reaches.data() ? 1 : between(0, 1);
      reach.step = between(0, 2) != 0 ? usualStep : unit * between(-3, 3);
      for (Reach::InnerLoop &loop : reach.inner)
        if (between(0, 2) == 0)
          loop = {between(0, 1) != 0 ? between(-2, 2) : unit * between(-2, 2), 1 + (random() % 2)};
    }
    const std::uint64_t last = between(1, 3);
    if (!areIndependent(reaches, last)) continue;
    ++claimed;
    ASSERT_FALSE(conflictByBruteForce(reaches, last)) << "seed " << seed;
  }
  EXPECT_GT(claimed, kLoops / 20);
}

TEST(Independence, EndsWhereTheHullsTouch) {
  const auto shiftedBy = [](std::uint64_t offset) {
    return areIndependent(std::array{Reach{0x1000, 8, 1, 8, {}}, Reach{0x1000 + offset, 8, 0, 8, {}}}, 9);
  };
  EXPECT_TRUE(shiftedBy(0));
  EXPECT_FALSE(shiftedBy(1));
  EXPECT_FALSE(shiftedBy(79));
  EXPECT_TRUE(shiftedBy(80));
}

TEST(Independence, IsNotFooledByABoundThatWrapsRound) {
  EXPECT_FALSE(areIndependent(std::array{Reach{0x1000, 8, 1, 64, {{{8, std::uint64_t{1} << 61}}}}}, 9));
}

} // namespace
} // namespace spawnsan
