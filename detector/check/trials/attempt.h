// Runs in a copy, and holds and lets go of strands as a plan says. The detector judges what they do.
#pragma once

#include "detector/check/trials/plan.h"
#include "detector/check/trials/snapshot.h"
#include "detector/core/detector.h"
#include "runtime/strands/detour.h"

namespace spawnsan {

class Attempt final : public strands::Observer {
public:
  /// Tells the front ends what to move.
  Attempt(const Plan &plan, std::uint64_t mostSteps, Detector &detector, Snapshot &snapshot);

  void beginPhase();

  [[nodiscard]] Outcome outcome() const;

  void began(Strand &strand) override;
  void reaches(Strand &strand, strands::Step step, const volatile void *object) override;
  void ends(Strand &strand) override;
  void runs(Strand & /*strand*/) override {}
  void polled() override;
  void mustStop() override { finish(); }

private:
  enum class Stage : std::uint8_t { BeforeHold, HoldingFirst, HoldingSecond, LetGo };

  [[nodiscard]] bool isAboutItems() const {
    return plan_.isOnOneWorker && plan_.moved == Plan::Moved::Nothing;
  }
  void finish() const { snapshot_.leave(outcome()); }
  void holdIfDue(const Strand &strand, bool isAtEnd, bool mayHandOver);

  Plan plan_;
  std::uint64_t mostSteps_;
  Detector &detector_;
  Snapshot &snapshot_;
  Stage stage_ = Stage::BeforeHold;
  bool hasSecondWaited_ = false;
  bool hasMoved_ = false;
  bool hasFirstEnded_ = false;
  bool hasSecondEnded_ = false;
  std::uint64_t itemsOfOthers_ = 0;
};

} // namespace spawnsan
