// Settles doubts by running part of the program again, under schedules that are chosen against them.
//
// At the end of a phase with new doubts, a copy of the process repeats the phase to find the strands that
// made the accesses. Then a copy for each plan parts or holds those strands. A race that the detector finds
// there is a race of the program. A doubt that none of its trials turns into one is excused.
#pragma once

#include "detector/check/trials/doubts.h"
#include "detector/check/trials/snapshot.h"

#include <unordered_set>

namespace spawnsan {

class Replay;

class Trials {
public:
  explicit Trials(Checker &checker);
  ~Trials();

  /// Nothing is parallel yet, and no other fiber is alive. In a copy, this is where the run takes up.
  void beginRegion();
  void beginPhase();
  void endPhase();
  /// Settles what it can, reports the rest, and ends the copy.
  void finish();
  /// In the child of a fork.
  void startAfresh();

  /// The program is about to wait for another process.
  void noteMessage();
  /// The doubt has arisen for the first time, or again after no trial could be made.
  void raise(Doubt &doubt, const Conflict &conflict);

  /// It was raised in an earlier phase.
  void noteRecurrence(Doubt &doubt);

  /// Null in the checked run itself.
  Replay *replay() { return replay_.get(); }

private:
  using Clock = std::chrono::steady_clock;

  bool isWorthRenewing(bool isAtBarrier);
  void renewIfWorthIt(bool isAtBarrier);
  [[nodiscard]] std::vector<std::string> makeOrder() const;
  void retryIfShort();
  void settle();
  /// Waits for the judge, if one is at work, and takes in its answer.
  void hearJudge();
  void adopt(const Finding &race);
  bool hasRaced(Doubt &doubt);
  void summarise();

  Checker &checker_;
  Snapshot snapshot_;
  std::unique_ptr<Replay> replay_;
  std::vector<Doubt *> pending_;
  std::vector<Doubt *> recurring_;
  unsigned retriedPhases_ = 0;
  std::uint64_t effortBeforePhase_ = 0;
  std::vector<Doubt *> withJudge_;
  bool hasJudgeArrived_ = false;

  std::optional<std::uint64_t> region_; ///< As in Order.
  const void *site_ = nullptr;          ///< At which the phase began.
  std::unordered_set<const void *> knownSites_;
  std::unordered_set<const void *> sitesToRetry_;
  bool isSnapshotOfPhase_ = false;
  bool hasHadMessage_ = false; ///< Since the snapshot.
  unsigned snapshots_ = 0;
  Clock::time_point nextRenewal_;
  std::size_t readCount_ = 0;
  bool hasTried_ = false;
};

} // namespace spawnsan
