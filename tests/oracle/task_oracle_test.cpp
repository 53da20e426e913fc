// Compares the TaskGraph with brute force on random programs of teams and tasks.
#include "detector/core/order/task_graph.h"
#include "runtime/openmp/dependence_table.h"
#include "tests/oracle/excuses.h"
#include "tests/oracle/task_dag.h"

#include <gtest/gtest.h>

#include <set>
#include <sstream>

namespace spawnsan::oracle {
namespace {

using Pair = std::pair<std::size_t, std::size_t>;

/// Drives a detector as compiled code and the OpenMP runtime do. The site of an access is its event's index.
class TaskPlayer final : Findings {
public:
  TaskPlayer(const DetectorOptions &options, const Excuses &excuses)
      : detector_(*this, options), graph_(detector_, *this), excuses_(excuses) {
    if (excuses.lastWatched != kNoLabel) detector_.watch();
    for (SiteGroup &group : groups_) group.groupCount = groups_.size();
  }

  std::vector<Pair> run(const TaskTrace &trace) {
    call();
    for (const TaskEvent &event : trace) {
      if (event.collects) detector_.collect();
      step(event, &event - trace.data());
    }
    return races_;
  }

private:
  static constexpr std::size_t kGroups = TaskDag::kMostEvents / kSitesPerRecord;

  struct Team {
    std::vector<std::deque<openmp::DependenceTable>> members; ///< A table for each of its tasks.
    unsigned running = 0;
  };

  static const char *variable(std::size_t number) {
    return reinterpret_cast<const char *>(4096 + (8 * number));
  }
  HotHeader &header() { return detector_.state().header; }
  std::deque<openmp::DependenceTable> &tables() { return teams_.back().members[teams_.back().running]; }

  void call() {
    if (header().nextRecord >= header().recordLimit) detector_.collect();
    const Handle caller = header().top->handles.position;
    for (const SiteGroup &group : groups_) {
      const RecordId record = header().nextRecord++;
      detector_.state().records[record] = {reinterpret_cast<std::uintptr_t>(&group), caller};
      (++header().top)->handles = {makeHandle(record, 0), makeHandle(record, 0)};
    }
  }

  void access(const TaskEvent &event, std::size_t site) {
    const Handle handle =
        (header().top + 1 - kGroups)[site / kSitesPerRecord].handles.base + (site % kSitesPerRecord);
    const auto address = reinterpret_cast<std::uintptr_t>(variable(event.number));
    if (event.isLocked) detector_.acquire(detector_.lockAt(8), false);
    // Half of them go as a loop's ranges do, through the sweeps.
    const unsigned grain = site / 2 % (kWordBits + 1);
    if (event.op == TaskOp::Write)
      site % 2 == 0 ? detector_.write(address, 8, handle)
                    : detector_.accessRange<true>(address, 8, grain, handle);
    else
      site % 2 == 0 ? detector_.read(address, 8, handle)
                    : detector_.accessRange<false>(address, 8, grain, handle);
    if (event.isLocked) detector_.release(detector_.lockAt(8));
  }

  void enter(unsigned member) {
    teams_.back().running = member;
    const char *own = variable(kSharedVariables + (member * kPrivateVariables));
    graph_.enterMember(member, {own, teams_.size() == 1 ? 8 * kPrivateVariables : 0});
    if (!tables().empty()) return;
    tables().emplace_back();
    call();
  }

  void beginTask(const TaskEvent &event) {
    const auto predecessors = event.dependences.empty() ? std::vector<SiblingNumber>()
                                                        : tables().back().add(event.dependences).predecessors;
    graph_.beginTask({.isDeferred = event.isDeferred,
                      .isAwaited = event.isAwaited,
                      .hasDependences = !event.dependences.empty(),
                      .predecessors = predecessors});
    tables().emplace_back();
    call();
  }

  void step(const TaskEvent &event, std::size_t index) {
    switch (event.op) {
    case TaskOp::Read:
    case TaskOp::Write:
      return access(event, index);
    case TaskOp::Call:
      return call();
    case TaskOp::Return:
      header().top -= kGroups;
      return;
    case TaskOp::BeginTeam:
      teams_.emplace_back().members.resize(event.number);
      return graph_.beginTeam(event.number, &event);
    case TaskOp::Enter:
      return enter(event.number);
    case TaskOp::Suspend:
      return graph_.suspendMember();
    case TaskOp::Arrive:
      tables().back() = {};
      return graph_.arrive();
    case TaskOp::Barrier:
      return graph_.passBarrier();
    case TaskOp::EndTeam:
      teams_.pop_back();
      return graph_.endTeam();
    case TaskOp::BeginWork:
      return graph_.beginWork({.lane = {event.number, 0}, .isLoop = true});
    case TaskOp::EndIteration:
      return graph_.endIteration();
    case TaskOp::EndWork:
      return graph_.endWork();
    case TaskOp::BeginTask:
      return beginTask(event);
    case TaskOp::EndTask:
      header().top -= kGroups;
      tables().pop_back();
      return graph_.endTask();
    case TaskOp::Wait:
      tables().back() = {};
      return graph_.waitForChildren();
    case TaskOp::WaitFor:
      return graph_.waitFor(tables().back().predecessorsOf(event.dependences));
    case TaskOp::BeginGroup:
      return graph_.beginGroup();
    case TaskOp::EndGroup:
      return graph_.endGroup();
    }
  }

  [[nodiscard]] std::size_t eventOf(Handle handle) const {
    return ((&detector_.state().recordFor(handle).group() - groups_.data()) * kSitesPerRecord) +
           siteOf(handle);
  }

  Ruling race(const Conflict &conflict) override {
    races_.emplace_back(eventOf(conflict.first), eventOf(conflict.second));
    return excuses_.cover(labelOf(conflict.first), labelOf(conflict.second)) ? Ruling::SetAside
                                                                             : Ruling::Settled;
  }
  Label labelOf(Handle access) override { return labelOfSite(eventOf(access)); }
  bool isWatched(Handle access) override { return excuses_.watches(labelOf(access)); }
  void exempt(const Conflict & /*conflict*/) override {}
  void cannotVouch(std::string_view reason) override { ADD_FAILURE() << reason; }

  std::array<SiteGroup, kGroups> groups_{};
  Detector detector_;
  TaskGraph graph_;
  const Excuses &excuses_;
  std::vector<Team> teams_;
  std::vector<Pair> races_;
};

struct Tally {
  unsigned racy = 0;
  unsigned clean = 0; ///< Variables that are written, and do not race.
};

LabelledRace labelled(Pair race) {
  return {race.first, race.second, labelOfSite(race.first), labelOfSite(race.second)};
}

/// For the accesses to one variable.
void compareLabels(const std::vector<std::size_t> &events, const std::vector<Pair> &races,
                   const Excuses &excuses, const std::function<bool(Pair)> &isRace) {
  std::vector<LabelledRace> all;
  for (const std::size_t later : events)
    for (const std::size_t earlier : events)
      if (earlier < later && isRace({earlier, later})) all.push_back(labelled({earlier, later}));
  std::vector<LabelledRace> found;
  for (const Pair &race : races)
    if (std::ranges::binary_search(events, race.second)) found.push_back(labelled(race));
  expectNoneHidden(all, found, excuses);
}

/// Every report is of a race, and the first access to race on a variable is reported.
void compare(const TaskTrace &trace, const std::vector<Pair> &races, const Excuses &excuses, Tally &tally) {
  std::map<std::optional<unsigned>, TaskDag> dags;
  const auto isRace = [&](Pair pair) {
    const unsigned variable = trace[pair.second].number;
    const auto owner = variable < kSharedVariables
                           ? std::nullopt
                           : std::optional((variable - kSharedVariables) / kPrivateVariables);
    return dags.try_emplace(owner, trace, owner).first->second.isRace(pair.first, pair.second);
  };
  for (const Pair &race : races) EXPECT_TRUE(isRace(race)) << "false race " << testing::PrintToString(race);

  std::map<unsigned, std::vector<std::size_t>> accesses;
  for (std::size_t index = 0; index < trace.size(); ++index)
    if (trace[index].isAccess()) accesses[trace[index].number].push_back(index);
  for (const auto &entry : accesses) {
    const std::vector<std::size_t> &events = entry.second;
    const auto first = std::ranges::find_if(events, [&](std::size_t later) {
      return std::ranges::any_of(
          events, [&](std::size_t earlier) { return earlier < later && isRace({earlier, later}); });
    });
    if (first == events.end()) {
      tally.clean +=
          std::ranges::any_of(events, [&](std::size_t event) { return trace[event].op == TaskOp::Write; })
              ? 1
              : 0;
      continue;
    }
    ++tally.racy;
    if (!excuses.pairs.empty()) compareLabels(events, races, excuses, isRace);
    EXPECT_NE(std::ranges::find(races, *first, &Pair::second), races.end())
        << "missed the race at " << *first;
  }
}

class TaskOracle : public testing::TestWithParam<TaskRecipe> {};

TEST_P(TaskOracle, FindsExactlyTheRacyVariables) {
  const TaskRecipe &recipe = GetParam();
  const std::uint64_t round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  Tally tally;
  for (std::uint64_t seed = round * recipe.traces; seed < (round + 1) * recipe.traces; ++seed) {
    const TaskTrace trace = generate(recipe, seed);
    ASSERT_LT(trace.size(), TaskDag::kMostEvents);
    DetectorOptions options;
    if (seed % 4 == 0) options.limits.leastInterval = 1 + (seed % 13);
    const Excuses excuses = excusesFor(seed);
    compare(trace, TaskPlayer(options, excuses).run(trace), excuses, tally);
    if (HasFailure()) {
      std::ostringstream listing;
      print(listing, trace);
      FAIL() << "seed " << seed << ":\n" << listing.str();
    }
  }
  // The traces must fall on both sides.
  EXPECT_GT(tally.racy, recipe.traces / 2);
  EXPECT_GT(tally.clean, recipe.traces / 2);
}

// clang-format off
constexpr std::array kRecipes{
  TaskRecipe{.name = "Tasks", .traces = 400, .mostMembers = 1},
  TaskRecipe{.name = "Groups", .traces = 400, .mostMembers = 1, .groupShare = 25},
  TaskRecipe{.name = "Dependences", .traces = 600, .mostMembers = 1, .groupShare = 10, .dependenceShare = 85},
  TaskRecipe{.name = "Barriers", .traces = 300, .mostMembers = 3, .groupShare = 10, .teamShare = 15},
  TaskRecipe{.name = "Worksharing", .traces = 600, .groupShare = 10, .workShare = 70},
  TaskRecipe{.name = "Everything", .traces = 600, .mostMembers = 3, .groupShare = 15, .dependenceShare = 40,
             .workShare = 40, .teamShare = 5, .suspendShare = 4, .lockShare = 30},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(, TaskOracle, testing::ValuesIn(kRecipes),
                         [](const auto &test) { return std::string(test.param.name); });

} // namespace
} // namespace spawnsan::oracle
