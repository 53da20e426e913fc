// What a copy of the process does. It runs unchecked up to the region of its order, and becomes the judge.
// The judge's copies go on from there, to look for doubts or to make a trial, and send what they find.
#pragma once

#include "detector/check/trials/attempt.h"
#include "detector/check/trials/judge.h"
#include "detector/check/trials/locator.h"
#include "detector/check/trials/pair_sample.h"
#include "detector/check/trials/snapshot.h"

namespace spawnsan {

/// As an observer it is the judge, which follows the checked run on, so that no trial has to from the start.
class Replay final : strands::Observer {
public:
  Replay(Checker &checker, Snapshot &snapshot, const std::vector<std::string> &order);

  void beginRegion();
  /// The one at which the snapshot was taken.
  void passBarrier();
  void beginPhase();
  /// Also when the program exits.
  void endPhase(bool isExit);

  void noteBlock(const HeapBlock &block) {
    if (focus_) focus_->noteBlock(block);
  }
  /// Returns whether another pair of the same doubt is wanted.
  bool raise(const Doubt &doubt, const Conflict &conflict);
  void noteRace(const Conflict &conflict);
  /// A search follows every spawn, so it may find no chain between two sites where the checked run did.
  void noteGroundless(std::uint64_t first, std::uint64_t second);
  /// The checked run has no use for a description of any other doubt.
  [[nodiscard]] bool mayReveal(const DoubtKey &key) const {
    return locator_ && isOfInterest(key) && !errand_->sought.contains(key);
  }

  /// Whether this is a search for the doubts that one access may have hidden by standing for another.
  [[nodiscard]] bool keepsEveryAccess() const { return locator_ && errand_->keepsEveryAccess; }
  [[nodiscard]] bool isTrial() const { return attempt_.has_value(); }
  /// Null unless this trial runs a task during another's wait, and so must hear of each conflict.
  Attempt *attemptInWait() { return attempt_ && attempt_->isInWait() ? &*attempt_ : nullptr; }

private:
  [[nodiscard]] bool isOfInterest(const DoubtKey &key) const {
    return errand_->keepsEveryAccess || soughtSites_.contains(key.withNoGrounds());
  }
  void arrive();
  void takeUp(std::optional<Errand> errand);
  void beginAttempt();
  void beginSearch();
  void endSearch();

  void began(Strand & /*strand*/) override {}
  void reaches(Strand &strand, strands::Step step, const volatile void *object) override;
  void reads(Strand & /*strand*/, const volatile void * /*object*/, bool /*acquires*/) override {}
  void ends(Strand & /*strand*/) override {}
  void runs(Strand & /*strand*/) override {}
  void polled() override {}
  void mustStop() override {}

  Checker &checker_;
  Snapshot &snapshot_;
  Order order_;
  Judge judge_;
  bool hasArrived_ = false;
  std::uint64_t forks_ = 0;
  std::optional<Errand> errand_;

  std::set<DoubtKey> missing_;
  std::set<DoubtKey> groundless_;
  std::set<DoubtKey> soughtSites_; ///< With no grounds.
  std::map<DoubtKey, PairSample> found_;
  std::uint64_t effortWhenFound_ = 0; ///< Of the last that was missing.
  std::optional<SearchFocus> focus_;
  std::optional<Locator> locator_;
  std::optional<Attempt> attempt_;
};

} // namespace spawnsan
