// The checker's side of the scheduler of strands: what each fiber and worker has, and when parallel code
// begins and ends.
#pragma once

#include "detector/check/entry/simd_lanes.h"
#include "detector/check/findings/iterations.h"
#include "detector/check/memory/objects.h"
#include "detector/check/memory/strand_views.h"
#include "detector/core/strand_events.h"
#include "runtime/strands/worker.h"

#include <unordered_map>

namespace spawnsan {

struct Checker;

/// A *phase* lasts from a fork with nothing parallel to it to the join after which that is so again. A
/// *region* is the same, but goes on through the barriers of a team.
class CheckedStrands final : public StrandEvents {
public:
  explicit CheckedStrands(Checker &checker);

  /// See host::prepareToFork.
  void prepareToFork(const void *frame);
  /// Whoever makes the detector idle calls this.
  void endPhase();
  [[nodiscard]] std::uint64_t phase() const { return phase_; }
  IterationCounter &iterations() { return iterations_; }

  void fork(Strand &child, const ForkTraits &traits) override;
  void end(Strand &strand, Token &group) override;
  void join(Token &group) override;
  void switchFiber(Attached &from, Attached &to, unsigned worker) override;

  /// For a strand that will not wait or fork before it ends.
  void skipRunning();

  void borrowed(unsigned worker);
  /// The worker that made an earlier access and makes the running one, if one did both. A team's helpers
  /// count as their lender to whatever is outside the team.
  [[nodiscard]] strands::Worker *workerOfBoth(Handle earlier) const;
  [[nodiscard]] bool isOlderThanRegion(Handle handle) const {
    return recordOf(handle) < boundaries_.regionStart;
  }
  /// Whether each worker might have had its own memory here, since all of them ran the code that made it.
  [[nodiscard]] bool mayBeReplicated(std::uintptr_t address) const;

private:
  /// Of a fiber that is not running.
  struct Belongings {
    std::vector<DynamicLocal> dynamicLocals;
    StrandViews::OfFiber views;
    SimdLanes::OfFiber lanes;
  };

  struct Boundaries final : spawnsan::RecordKeeper {
    void forEachBoundary(const std::function<void(RecordId &)> &visit) override;

    RecordId regionStart = kFirstRecord;
    std::vector<RecordId> borrowedAt; ///< By worker.
  };

  [[nodiscard]] bool mayHaveToldWorker() const override;
  [[nodiscard]] strands::Worker &answerableFor(strands::Worker &worker, RecordId record) const;
  void exchange(Belongings &other);

  Checker &checker_;
  Boundaries boundaries_;
  IterationCounter iterations_;
  std::unordered_map<const AnalysisState *, Belongings> belongings_;
  std::uint64_t phase_ = 0;
  bool skipsRunning_ = false;
};

} // namespace spawnsan
