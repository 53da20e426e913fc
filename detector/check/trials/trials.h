// Settles doubts by running part of the program again, under schedules that are chosen against them.
//
// At the end of a phase with new doubts, one copy of the process repeats the phase to find the strands that
// made the accesses. Then a copy for each plan parts or holds those strands. A race that the detector finds
// there is a race of the program. A doubt that none of its trials turns into one is excused.
#pragma once

#include "detector/check/trials/replay.h"

#include <unordered_set>

namespace spawnsan {

class Trials {
public:
  explicit Trials(Checker &checker) : checker_(checker) {}

  /// Nothing is parallel yet, and no other fiber is alive. In a copy, this is where the run takes up.
  void beginRegion();
  void beginPhase();
  void endPhase();
  /// Settles what it can, reports the rest, and ends the copy.
  void finish();
  /// In the child of a fork.
  void startAfresh();

  /// The doubt has arisen for the first time, or again after no trial could be made.
  void raise(Doubt &doubt, const Conflict &conflict);

  /// Null in the checked run itself.
  Replay *replay() { return replay_.get(); }

private:
  using Clock = std::chrono::steady_clock;
  using Plans = std::vector<std::pair<Doubt *, Series>>;

  bool isWorthRenewing(const void *site);
  void settle();
  Snapshot::Answer search(std::vector<Doubt *> &doubts, Order order, Plans &plans);
  Plans locate(std::vector<Doubt *> &doubts, const Order &common);
  /// Returns whether the second strand waited.
  bool attempt(Doubt &doubt, const Plan &plan, Order &order);
  bool hasRaced(Doubt &doubt);
  void adopt(const Message &message);
  void summarise();

  Checker &checker_;
  Snapshot snapshot_;
  std::unique_ptr<Replay> replay_;
  std::vector<Doubt *> pending_;
  std::map<Plan, Snapshot::Answer> answers_; ///< In this phase. One trial serves many doubts.

  const void *site_ = nullptr; ///< Of the region.
  std::unordered_set<const void *> knownSites_;
  std::unordered_set<const void *> sitesToRetry_;
  bool isSnapshotOfRegion_ = false;
  unsigned snapshots_ = 0;
  Clock::time_point nextRenewal_;
  std::size_t readCount_ = 0;
  unsigned trialsMade_ = 0;
  unsigned trialsSinceRace_ = 0;
};

} // namespace spawnsan
