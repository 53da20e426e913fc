// Finds the longest path through OpenMP teams and tasks, by the rules that the detector has for what is
// parallel. To the Meter, an outermost team is one child, whose path is set afresh for each strand.
#pragma once

#include "detector/span/meter.h"
#include "detector/span/trail.h"
#include "runtime/abi/events.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace spawnsan::span {

class TaskMeter final : public TaskEvents {
public:
  /// `measure` gives the meter what has run since it was last called.
  TaskMeter(Meter &meter, std::function<void()> measure) : meter_(meter), measure_(std::move(measure)) {}

  /// What begins next is counted under this spawn.
  void announce(Counter &construct) { announced_ = &construct; }
  /// No event may come while a sync region inside a team has children.
  [[nodiscard]] bool isInsideSpawn() const { return !teams_.empty() && meter_.innermost() != this; }

  void beginTeam(unsigned size, const void *frame) override;
  void enterMember(unsigned number, std::span<const char> stack) override;
  void suspendMember() override;
  void arrive() override;
  void passBarrier() override;
  void endTeam() override;

  void beginWork(const WorkTraits &traits) override;
  void endIteration() override;
  void endWork() override;
  void beginOrdered() override;
  void endOrdered() override;

  void beginTask(const TaskTraits &traits) override;
  void endTask() override;
  void waitForChildren() override;
  void waitFor(std::span<const SiblingNumber> children) override;
  void beginGroup() override;
  void endGroup() override;

private:
  /// The longest path to some point, or to any of several.
  struct Point {
    Meter::Path path;
    Trail trail;

    void join(const Point &other);
  };

  struct Work {
    WorkTraits traits;
    Counter *construct;
    Point before; ///< Where its task goes on from.
    Point start;  ///< Of each iteration.
    Point end;
    bool hasIterations = false;
  };

  struct Task {
    Counter *construct;
    std::optional<Point> fork{}; ///< Of a deferred task.
    bool hasDependences = false;
    Point children{};
    std::vector<Point> dependents{}; ///< By SiblingNumber.
    std::optional<Work> work{};
  };

  struct Member {
    Point suspended;
    std::vector<Task> tasks;   ///< Its own, and then the explicit ones that have not ended.
    std::vector<Point> groups; ///< The first stands for the next barrier.
    std::map<Lane, Point> lanes{};
    std::size_t orderedLoops = 0;
  };

  struct Team {
    std::vector<Member> members;
    Member *running = nullptr;
    Point barrier;
    std::vector<Point> turns; ///< Of each ordered loop since the last barrier.
  };

  Member &member() { return *teams_.back().running; }
  Task &task() { return member().tasks.back(); }

  Point here();
  void goTo(const Point &point);
  /// The running strand comes before `point`, or after it.
  void precede(Point &point);
  void follow(const Point &point);
  static Point moved(Point point);

  Meter &meter_;
  std::function<void()> measure_;
  Counter *announced_ = &meter_.root();
  Trail trail_; ///< With what the meter has logged since, that of the running strand.
  std::deque<Team> teams_;
};

} // namespace spawnsan::span
