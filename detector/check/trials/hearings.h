// The orders that the checked run has given to judges, and what it makes of their answers.
#pragma once

#include "detector/check/trials/messages.h"
#include "detector/check/trials/snapshot.h"

#include <unordered_set>

namespace spawnsan {

class Hearings {
public:
  /// Where the checked run is.
  struct Occasion {
    std::optional<std::uint64_t> region; ///< As in Order.
    const void *site = nullptr;          ///< At which the phase began.
    bool isSnapshotOfPhase = false;
  };

  Hearings(Checker &checker, Snapshot &snapshot) : checker_(checker), snapshot_(snapshot) {}

  /// For the running phase. Until endPhase(), its bounds go by what the phase has done so far.
  void open(std::vector<Doubt *> doubts, const Occasion &occasion);
  void endPhase();
  /// Until the judges have come to their regions, so that the program cannot change what they look at on the
  /// way.
  void awaitArrivals();
  /// Takes in the answers that are there already.
  void closeAnswered();
  void closeAll();
  /// In the child of a fork.
  void disown() { open_.clear(); }

  /// Whether one may yet need another copy of the present snapshot.
  [[nodiscard]] bool needSnapshot() const { return std::ranges::any_of(open_, &Hearing::hadLowBounds); }
  /// Whether a trial of a phase that began there might have been made from a newer snapshot.
  [[nodiscard]] bool needSnapshotAt(const void *site) const { return sitesToRetry_.contains(site); }

private:
  struct Hearing {
    std::vector<Doubt *> doubts;
    Occasion occasion;
    Order order;
    Snapshot::Desk *desk = nullptr;
    bool isInPhase = true;
    bool hadLowBounds = false; ///< The phase went on after the order.
    std::uint64_t effort = 0;  ///< Of the checked run, at the order.
  };

  [[nodiscard]] bool hasRoom() const;
  void callJudge(Hearing &hearing);
  void closeOldest();
  std::map<DoubtKey, Ending> takeIn(const Answer &answer, std::vector<Doubt *> &doubts);
  void hear(Hearing &hearing);
  void adopt(const Finding &race);
  bool hasRaced(Doubt &doubt);

  Checker &checker_;
  Snapshot &snapshot_;
  std::deque<Hearing> open_;
  std::unordered_set<const void *> sitesToRetry_;
};

} // namespace spawnsan
