// Runs in a copy that has come to the region of an order. It makes a copy for each search and each trial, and
// sends the checked run their findings, and a verdict on each doubt.
#pragma once

#include "detector/check/trials/copies.h"
#include "detector/check/trials/messages.h"

#include <set>

namespace spawnsan {

/// What one copy is to do.
struct Errand {
  /// With no plan, it repeats the checked run until it has found where the `sought` doubts arise.
  std::optional<Plan> plan{};
  Bounds bounds{};
  std::set<DoubtKey> sought{};
  bool keepsEveryAccess = false;
};

class Judge {
public:
  Judge(const Order &order, const Options &options, const Snapshot &snapshot)
      : order_(order), triage_(options), copies_(snapshot) {}

  void add(const Heading &doubt) { cases_.try_emplace(doubt.key, doubt.race); }

  // Each of these returns an errand in a new copy. In the judge it returns nothing, or ends the process.
  std::optional<Errand> locate();
  /// Makes the trials that follow the checked run for this many forks.
  std::optional<Errand> makeTrials(std::uint64_t sharedForks);

private:
  struct Case {
    RaceDigest race;
    std::vector<std::pair<Whereabouts, Grounds>> pairs{};
    std::size_t pairsLeft = 0;
    bool isGroundless = false; ///< A search has judged it as an ordinary conflict.
    std::optional<Ending> obstacle{};
  };
  struct Pair {
    DoubtKey key;
    std::vector<Series> trials;
  };
  struct Result {
    Ending ending{};
    std::set<DoubtKey> metOnTwoWorkers{}; ///< With no grounds.
  };

  /// These return true in a new copy, with `errand_` set.
  bool search(bool keepsEveryAccess);
  bool tryPair(const Pair &pair);
  bool start(const Plan &plan); ///< If there is room, and it has not been.
  bool runAhead();
  /// Null in a new copy.
  const Result *attempt(const Plan &plan);

  void dropSparePairs();
  void planTrials();
  /// Passes on what is for the checked run, and returns the doubts.
  std::vector<Heading> sift(const std::vector<std::string> &messages);
  void giveVerdict(const DoubtKey &key);

  Order order_;
  Triage triage_;
  Copies copies_;
  Errand errand_;
  std::map<DoubtKey, Case> cases_;
  Ending lastSearch_{Outcome::Finished};
  std::multimap<std::uint64_t, Pair> pairs_; ///< By their shared forks.
  std::map<Plan, Result> results_;           ///< One trial serves many doubts.
  std::set<RaceDigest> races_;
  unsigned trialsSinceRace_ = 0;
};

} // namespace spawnsan
