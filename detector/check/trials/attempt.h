// Runs in a copy, and holds and lets go of strands as a plan says. The detector judges what they do.
#pragma once

#include "detector/check/trials/mailbox.h"
#include "detector/check/trials/narrowing.h"
#include "detector/check/trials/plan.h"
#include "detector/check/trials/reentry.h"
#include "detector/check/trials/takes.h"
#include "detector/core/detector.h"
#include "runtime/strands/worker.h"

namespace spawnsan {

class Attempt final : public strands::Observer {
public:
  /// Tells the front ends what to move.
  Attempt(const Plan &plan, std::uint64_t mostSteps, Detector &detector);

  void beginPhase();

  [[nodiscard]] Ending ending() const;
  [[nodiscard]] bool isInWait() const { return plan_.held == Plan::Held::InWait; }
  /// In such a trial, for a conflict on the data of one worker. Returns whether the plan has made it a race.
  bool exposes(const Conflict &conflict);

  void began(Strand &strand) override;
  void reaches(Strand &strand, strands::Step step, const volatile void *object) override;
  void reads(Strand &strand, const volatile void *object, bool acquires) override;
  void ends(Strand &strand) override;
  void runs(Strand &strand) override;
  void polled() override;
  void mustStop() override { finish(); }

private:
  enum class Stage : std::uint8_t { BeforeHold, HoldingFirst, HoldingSecond, LetGo };

  [[nodiscard]] bool isAboutItems() const { return plan_.judgesChain && plan_.moved == Plan::Moved::Nothing; }
  /// The first takes the steps that it took in the checked run, so what it does before the hold's moment can
  /// go unchecked. No earlier reader then stands in for it.
  [[nodiscard]] bool checksFromHold() const {
    return plan_.held != Plan::Held::Nothing && plan_.held != Plan::Held::InWait &&
           (plan_.moved != Plan::Moved::First || !plan_.goesByWorker);
  }
  void finish() const { Mailbox::leave(ending()); }
  /// Before that step, or else at the end of the strand.
  void holdIfDue(const Strand &strand, std::optional<strands::Step> step = {},
                 const volatile void *object = nullptr);
  void holdSecond();
  [[nodiscard]] bool enclosedSecond(const Strand &ended) const;
  [[nodiscard]] bool leavesSecondBehind(const Strand &forking) const;
  void noteFirstStopped();
  void checkFromHold(const Strand &strand);

  Plan plan_;
  std::uint64_t mostSteps_;
  Detector &detector_;
  strands::Worker *robbed_ = nullptr; ///< While the strand of `Plan::steal` runs.
  unsigned heldWorker_ = 0;
  Reentry reentry_;
  Takes takes_;
  TrialFocus focus_{detector_, {plan_.second.strand, plan_.awaited}};
  Point test_; ///< At which the second waited.
  Stage stage_ = Stage::BeforeHold;
  bool hasSecondWaited_ = false;
  bool hasMoved_ = false;
  bool hasFirstEnded_ = false;
  bool hasSecondEnded_ = false;
  bool hasAwaitedEnded_ = false;
  /// For each of Plan::aroundSecond, how often fibers had switched when it began.
  std::array<std::uint64_t, std::tuple_size_v<Enclosure>> switchesBefore_{};
  std::uint64_t itemsOfOthers_ = 0;
  std::uint64_t lastEffort_ = UINT64_MAX; ///< That Plan::laterStrands may come to.
};

} // namespace spawnsan
