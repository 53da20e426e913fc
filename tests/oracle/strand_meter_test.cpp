// Plays random programs to the StrandMeter, and compares it with the longest paths of their explicit DAGs.
#include "detector/span/strand_meter.h"
#include "tests/oracle/strand_dag.h"

#include <gtest/gtest.h>

#include <random>

namespace spawnsan::oracle {
namespace {

using span::Charge;
using span::Cost;
using span::Counter;
using span::WorkSpan;
using Charges = std::map<const Counter *, std::uint64_t>;

/// Each access stands for some work at a line of its own. A spawn is a fork like any other.
class MeteredRun {
public:
  MeteredRun(const StrandProgram &program, std::uint64_t seed)
      : program_(program), meter_(tally_, seed % 2 == 0 ? span::PathLog::kUsualRoom : 1 + (seed % 7)),
        events_(meter_, [this] { measure(); }), lines_(program.size()), costs_(program.size()),
        strands_(program.size()), tokens_(program.size()) {
    std::mt19937_64 random(seed);
    for (std::size_t index = 0; index < program.size(); ++index) {
      // Costs this large leave no ties, so there is one critical path.
      if (program[index].isAccess())
        costs_[index] = {static_cast<std::int64_t>(1 + (random() % (1U << 30))),
                         static_cast<std::int64_t>(random() % 9999)};
      step(program[index], index);
    }
    measure();
  }

  void compare() {
    ASSERT_FALSE(events_.isActive());
    const StrandDag dag(program_);
    for (const auto unit : {&Cost::instructions, &Cost::nanoseconds}) {
      WorkSpan expected;
      for (const Cost &cost : costs_) expected.work += cost;
      for (const std::size_t event : longestPath(dag, unit, false)) expected.span += costs_[event];
      for (const std::size_t event : longestPath(dag, unit, true))
        (expected.burdenedSpan += costs_[event]) += burdenOf(event);
      for (const auto measure : {&WorkSpan::work, &WorkSpan::span, &WorkSpan::burdenedSpan})
        EXPECT_EQ(meter_.soFar().*measure.*unit, expected.*measure.*unit);
    }

    Charges expected;
    for (const std::size_t event : longestPath(dag, &Cost::instructions, false))
      if (program_[event].isAccess()) expected[&lines_[event]] = costs_[event].instructions;
    Charges found;
    for (const Charge &charge : meter_.makeRoom())
      if (charge.counter != &meter_.root()) found[charge.counter] = charge.instructions;
    EXPECT_EQ(found, expected);
  }

private:
  void measure() { meter_.run(std::exchange(unmeasured_, {})); }

  void step(const StrandEvent &event, std::size_t index) {
    if (event.isAccess()) {
      meter_.charge(lines_[index], costs_[index].instructions);
      unmeasured_ += costs_[index];
    } else if (event.op == StrandOp::Fork) {
      strands_[index].parent = &strands_[event.strand];
      events_.fork(strands_[index], {.migrates = event.migrates, .construct = events_.construct()});
    } else if (events_.isActive()) {
      order(event, strands_[event.strand], tokens_[event.token]);
    }
  }

  void order(const StrandEvent &event, Strand &strand, Token &token) {
    switch (event.op) {
    case StrandOp::End:
      return events_.end(strand, token);
    case StrandOp::Next:
      return events_.next(strand, token);
    case StrandOp::Join:
    case StrandOp::Sync:
      return events_.join(token);
    case StrandOp::Pour:
      return events_.pour(token, tokens_[event.into]);
    case StrandOp::Release:
      return events_.release(token);
    case StrandOp::Acquire:
      return events_.acquire(token);
    case StrandOp::Drop:
      return token.state.reset();
    case StrandOp::Resume:
      for (Strand &each : strands_)
        if (each.parent == &strand) each.parent = nullptr;
      return events_.resume(strand);
    default:
      return;
    }
  }

  [[nodiscard]] Cost burdenOf(std::size_t index) const {
    const StrandEvent &event = program_[index];
    return program_[event.op == StrandOp::Next ? event.strand : index].migrates ? span::kBurden : Cost();
  }

  /// The events of the longest path to the last one.
  [[nodiscard]] std::vector<std::size_t> longestPath(const StrandDag &dag, std::int64_t Cost::*unit,
                                                     bool isBurdened) const {
    std::vector<std::int64_t> lengths(program_.size());
    std::vector<std::size_t> before(program_.size());
    for (std::size_t event = 1; event < program_.size(); ++event) {
      for (std::size_t earlier = 0; earlier < event; ++earlier)
        if (dag.before(event)[earlier] && lengths[earlier] > lengths[before[event]]) before[event] = earlier;
      lengths[event] =
          lengths[before[event]] + costs_[event].*unit + (isBurdened ? burdenOf(event).*unit : 0);
    }
    std::vector<std::size_t> path;
    for (std::size_t event = program_.size() - 1; event != 0; event = before[event]) path.push_back(event);
    return path;
  }

  const StrandProgram &program_;
  span::Tally tally_{};
  span::Meter meter_;
  span::StrandMeter events_;
  std::vector<Counter> lines_;
  std::vector<Cost> costs_;
  Cost unmeasured_;
  std::vector<Strand> strands_;
  std::vector<Token> tokens_;
};

class StrandMeterOracle : public testing::TestWithParam<StrandRecipe> {};

TEST_P(StrandMeterOracle, WorkSpansAndCriticalPathAreThoseOfTheExplicitDag) {
  for (std::uint64_t seed = 0; seed < GetParam().programs / 4; ++seed) {
    const StrandProgram program = generate(GetParam(), seed);
    MeteredRun(program, seed).compare();
    ASSERT_FALSE(HasFailure()) << "seed " << seed << ":\n" << listing(program);
  }
}

INSTANTIATE_TEST_SUITE_P(, StrandMeterOracle, testing::ValuesIn(strandRecipes()),
                         [](const auto &test) { return std::string(test.param.name); });

} // namespace
} // namespace spawnsan::oracle
