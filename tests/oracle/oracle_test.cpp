// Compares the detector with brute force on random traces. Each --gtest_repeat of a --gtest_shuffle run takes
// new seeds.
#include "tests/oracle/dag.h"
#include "tests/oracle/excuses.h"
#include "tests/oracle/generator.h"

#include <gtest/gtest.h>

#include <set>
#include <sstream>

namespace spawnsan::oracle {
namespace {

/// Ordered by weight: a byte's verdict is the worst of its pairs'.
enum class Verdict : std::uint8_t { Clean, Exempt, Race };

class Comparison {
public:
  Comparison(const Trace &trace, const Outcome &outcome, const Excuses &excuses)
      : trace_(trace), outcome_(outcome), excuses_(excuses), dag_(trace) {}

  /// Bytes between two neighbouring ends of ranges fare alike, so the first stands for all.
  void run(std::map<Verdict, unsigned> &tally) const {
    std::set<std::uintptr_t> bytes;
    for (const Event &event : trace_) bytes.insert({event.address, event.address + event.size});
    for (const Finding &finding : outcome_.findings)
      bytes.insert({finding.address, finding.address + finding.size});

    for (const std::uintptr_t byte : bytes) {
      std::size_t born = 0;
      for (std::size_t event = 0; event <= trace_.size() && !testing::Test::HasFailure(); ++event)
        if (event == trace_.size() || (trace_[event].op == Op::Birth && trace_[event].covers(byte)))
          ++tally[compareLife(byte, std::exchange(born, event), event)];
    }
  }

private:
  [[nodiscard]] Verdict verdictOn(std::size_t earlier, std::size_t later) const {
    if (trace_[earlier].op == Op::Read && trace_[later].op == Op::Read) return Verdict::Clean;
    if (!dag_.areParallel(earlier, later)) return Verdict::Clean;
    return !excuses_.isStrict && dag_.excludeEachOther(earlier, later) ? Verdict::Exempt : Verdict::Race;
  }

  static Verdict verdictOf(const Finding &finding) {
    return finding.isExempt ? Verdict::Exempt : Verdict::Race;
  }

  [[nodiscard]] bool isTrue(const Finding &finding, const std::vector<std::size_t> &accesses) const {
    const auto matches = [&](std::size_t event, const CallChain &chain, bool writes) {
      return dag_.chainOf(event) == chain && (trace_[event].op == Op::Write) == writes;
    };
    return std::ranges::binary_search(accesses, finding.event) &&
           matches(finding.event, finding.second, finding.secondWrites) &&
           std::ranges::any_of(accesses, [&](std::size_t first) {
             return first < finding.event && verdictOn(first, finding.event) == verdictOf(finding) &&
                    matches(first, finding.first, finding.firstWrites);
           });
  }

  /// For one byte of one object, which lives through the events from `begin` to `end`.
  [[nodiscard]] Verdict compareLife(std::uintptr_t byte, std::size_t begin, std::size_t end) const {
    std::vector<std::size_t> accesses;
    Verdict expected = Verdict::Clean;
    std::pair<std::size_t, std::size_t> reason;
    for (std::size_t later = begin; later < end; ++later) {
      if (!trace_[later].isAccess() || !trace_[later].covers(byte)) continue;
      for (const std::size_t earlier : accesses)
        if (expected != Verdict::Race && verdictOn(earlier, later) > expected)
          expected = verdictOn(earlier, later), reason = {earlier, later};
      accesses.push_back(later);
    }

    Verdict found = Verdict::Clean;
    for (const Finding &finding : outcome_.findings) {
      if (finding.event < begin || finding.event >= end || byte - finding.address >= finding.size) continue;
      EXPECT_TRUE(isTrue(finding, accesses))
          << "false finding at event " << finding.event << " on byte 0x" << std::hex << byte;
      found = std::max(found, verdictOf(finding));
    }
    EXPECT_EQ(found, expected) << "events " << reason.first << " and " << reason.second << " on byte 0x"
                               << std::hex << byte;
    if (!excuses_.pairs.empty()) compareLabels(byte, accesses);
    return expected;
  }

  void compareLabels(std::uintptr_t byte, const std::vector<std::size_t> &accesses) const {
    std::vector<LabelledRace> all;
    for (const std::size_t later : accesses)
      for (const std::size_t earlier : accesses)
        if (earlier < later && verdictOn(earlier, later) == Verdict::Race)
          all.push_back({earlier, later, labelOfSite(trace_[earlier].site), labelOfSite(trace_[later].site)});
    std::vector<LabelledRace> found;
    for (const Finding &finding : outcome_.findings)
      if (!finding.isExempt && byte - finding.address < finding.size &&
          std::ranges::binary_search(accesses, finding.event))
        found.push_back({0, finding.event, labelOfSite(finding.first.back().second),
                         labelOfSite(finding.second.back().second)});
    expectNoneHidden(all, found, excuses_);
  }

  const Trace &trace_;
  const Outcome &outcome_;
  const Excuses &excuses_;
  Dag dag_;
};

class Oracle : public testing::TestWithParam<Recipe> {};

TEST_P(Oracle, FindsExactlyTheRacyBytes) {
  const Recipe &recipe = GetParam();
  const std::uint64_t round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  std::map<Verdict, unsigned> tally;
  for (std::uint64_t seed = round * recipe.traces; seed < (round + 1) * recipe.traces; ++seed) {
    const Trace trace = generate(recipe, seed);
    DetectorOptions options;
    if (seed % 3 == 0) options.sweeps = portableSweeps();
    if (recipe.collectShare != 0) options.limits.leastInterval = 1 + (seed % 16);
    Excuses excuses = excusesFor(seed);
    excuses.isStrict = recipe.strict;
    const Outcome outcome = play(trace, options, excuses);
    EXPECT_EQ(outcome.doubts, std::vector<std::string>());
    Comparison(trace, outcome, excuses).run(tally);
    if (HasFailure()) {
      std::ostringstream listing;
      print(listing, trace);
      FAIL() << "seed " << seed << ":\n" << listing.str();
    }
  }
  // The traces must fall on both sides.
  EXPECT_GT(tally[Verdict::Race], recipe.traces / 4);
  EXPECT_GT(tally[Verdict::Clean], recipe.traces);
  EXPECT_EQ(tally[Verdict::Exempt] != 0, !recipe.strict && recipe.lockCount + recipe.atomicShare != 0);
}

// clang-format off
constexpr std::array kRecipes{
  Recipe{.name = "Scalars", .traces = 500},
  Recipe{.name = "Unaligned", .traces = 500, .rangeShare = 50, .longestBits = 3, .birthShare = 4},
  Recipe{.name = "Lines", .traces = 500, .rangeShare = 60, .longestBits = 10, .birthShare = 8},
  Recipe{.name = "Pages", .traces = 300, .mostEvents = 60, .rangeShare = 80, .longestBits = 16, .birthShare = 8,
         .collectShare = 10},
  Recipe{.name = "Chunks", .traces = 60, .mostEvents = 50, .rangeShare = 80, .longestBits = 23, .birthShare = 8,
         .collectShare = 10},
  Recipe{.name = "Collections", .traces = 200, .mostEvents = 300, .rangeShare = 20, .longestBits = 9,
         .birthShare = 5, .collectShare = 40},
  Recipe{.name = "Atomics", .traces = 300, .rangeShare = 10, .longestBits = 4, .birthShare = 2, .atomicShare = 85},
  Recipe{.name = "Locks", .traces = 1000, .lockCount = 2},
  Recipe{.name = "Everything", .traces = 400, .mostEvents = 200, .rangeShare = 30, .longestBits = 13,
         .birthShare = 4, .atomicShare = 30, .lockCount = 3, .collectShare = 15},
  Recipe{.name = "Strict", .traces = 100, .rangeShare = 20, .longestBits = 9, .birthShare = 4, .atomicShare = 30,
         .lockCount = 2, .strict = true},
  Recipe{.name = "ManyLocks", .traces = 200, .mostEvents = 600, .lockCount = 60, .collectShare = 2,
         .readsUnderManyLocks = true},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(, Oracle, testing::ValuesIn(kRecipes),
                         [](const auto &test) { return std::string(test.param.name); });

} // namespace
} // namespace spawnsan::oracle
