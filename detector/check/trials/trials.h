// Settles doubts by running part of the program again, under schedules that are chosen against them.
//
// At the end of a phase with new doubts, a copy of the process repeats the phase to find the strands that
// made the accesses. Then a copy for each plan parts or holds those strands. A race that the detector finds
// there is a race of the program. A doubt that none of its trials turns into one is excused.
#pragma once

#include "detector/check/trials/hearings.h"
#include "detector/check/trials/retries.h"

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
  void awaitJudges();
  /// Settles what it can, reports the rest, and ends the copy.
  void finish();
  /// In the child of a fork.
  void startAfresh();

  /// The program is about to wait for another process.
  void noteMessage();
  /// It is about to look at or change one, other than by reading or writing.
  void noteUseOfFiles();
  void noteMappedFile() { hasMappedFile_ = true; }
  /// The doubt has arisen for the first time, or again after no trial could be made.
  void raise(Doubt &doubt, const Conflict &conflict);

  /// A known doubt has arisen again.
  void noteRepeat() {
    if (!pending_.empty() && !hasEarlyHearing_) hearEarlyIfQuiet();
  }
  Retries &retries() { return retries_; }

  /// Null in the checked run itself.
  Replay *replay() { return replay_.get(); }

private:
  using Clock = std::chrono::steady_clock;

  bool isWorthRenewing(bool isAtBarrier);
  void renewIfWorthIt(bool isAtBarrier);
  void retry(const std::vector<Doubt *> &doubts);
  void settle();
  void hearEarlyIfQuiet();
  void openHearing();
  void awaitArrivals();
  void summarise();

  Checker &checker_;
  Snapshot snapshot_;
  Hearings hearings_{checker_, snapshot_};
  std::unique_ptr<Replay> replay_;
  std::vector<Doubt *> pending_;
  Retries retries_;
  std::uint64_t effortBeforePhase_ = 0;
  std::uint64_t effortAtLastRaise_ = 0;
  bool hasEarlyHearing_ = false; ///< In this phase.

  Hearings::Occasion occasion_;
  std::unordered_set<const void *> knownSites_;
  bool hasHadMessage_ = false; ///< Since the snapshot.
  bool hasUsedFiles_ = false;  ///< In this region.
  bool hasMappedFile_ = false;
  unsigned snapshots_ = 0;
  Clock::time_point renewedAt_;
  Clock::duration costOfRenewal_{};
  Clock::duration timeLostToJudges_{}; ///< Since then, while they ran on to their phases.
  std::size_t readCount_ = 0;
  bool hasTried_ = false;
  bool areJudgesOnTheirWay_ = false;
};

} // namespace spawnsan
