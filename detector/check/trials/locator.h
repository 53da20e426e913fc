// Runs in a copy that repeats the checked run, and remembers where each record was made.
#pragma once

#include "detector/check/trials/plan.h"
#include "detector/core/detector.h"
#include "runtime/strands/detour.h"

#include <memory>
#include <unordered_map>

namespace spawnsan {

class Locator final : public strands::Observer, RecordKeeper {
public:
  /// `pause` is called whenever no check is in progress.
  Locator(Detector &detector, std::function<void()> pause);

  /// For a conflict with the access that is being made.
  [[nodiscard]] Whereabouts find(Handle first, bool isOnOneWorker) const;

  void began(Strand &strand) override;
  void reaches(Strand &strand, strands::Step step, const volatile void *object) override;
  void ends(Strand &strand) override;
  void runs(Strand &strand) override;
  void polled() override {}
  void mustStop() override {}

private:
  struct Ancestry {
    Side strand;
    std::shared_ptr<const Ancestry> parent;
    std::size_t depth;
  };
  using Path = std::shared_ptr<const Ancestry>;

  struct Take {
    const volatile void *object = nullptr;
    Path path;
    std::uint32_t stepsBefore = 0;
  };
  using Takes = std::shared_ptr<const std::vector<Take>>;

  struct Moment {
    RecordId begin;
    Path path;
    std::uint32_t steps;
    Takes takes;
  };

  [[nodiscard]] Path pathOf(const Strand *strand) const;
  void noteMoment(const Strand &strand);

  void forEachBoundary(const std::function<void(RecordId &)> &visit) override;
  void afterCollection() override;

  Detector &detector_;
  std::function<void()> pause_;
  std::unordered_map<const Strand *, Path> paths_;
  std::unordered_map<const void *, Takes> takesByFiber_;
  std::vector<Moment> moments_;
};

} // namespace spawnsan
