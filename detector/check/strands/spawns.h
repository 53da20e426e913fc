// Cilk's spawns and syncs, and the lanes of simd loops. The SP-bags follow them at little cost until
// something happens that is not series-parallel. Their levels are then *promoted*, and go on as strands like
// any others.
#pragma once

#include "detector/core/detector.h"
#include "runtime/abi/events.h"
#include "runtime/abi/sync_region.h"
#include "runtime/strands/worker.h"

#include <map>
#include <vector>

namespace spawnsan {

struct Checker;

class Spawns {
public:
  using Body = void (*)(void *arguments);

  explicit Spawns(Checker &checker);

  // For the innermost level.
  void beginChild() {
    if (detector_.bags().levels().back().promoted) [[unlikely]]
      return beginPromotedChild();
    detector_.beginChild();
  }
  void endChild() {
    if (detector_.bags().levels().back().promoted) [[unlikely]]
      return endPromotedChild();
    detector_.endChild();
  }
  void sync() {
    if (detector_.bags().levels().back().promoted) [[unlikely]]
      return syncPromoted();
    detector_.sync();
  }
  /// Closes it without a join, and moves its children to that group.
  void leave(Token &into);

  /// Comes before any other event.
  void promoteAll() {
    if (detector_.bags().depth() != 0 && !detector_.bags().levels().back().promoted) promoteRest();
  }

  /// For a trial. A checked run says that it has two.
  static strands::Worker &otherWorker();

  /// In a trial. From now on a child's strand begins in runChild(), and not at its detach.
  void divertAll();
  [[nodiscard]] bool areDiverted() const { return areDiverted_; }
  void detachDiverted(SyncRegion &region) { openDiverted(*(detached_ = &region)); }
  void endDiverted() { detached_ = nullptr; }
  void runStage(SyncRegion &region, Body body, void *arguments);
  void runChild(Body body, void *arguments);

private:
  struct Promoted {
    Token children;
    Strand child;
    std::map<StrandId, Strand> asides; ///< The children that have fibers of their own.
    unsigned runningAsides = 0;
    /// The stage of such a child runs on its fiber, but takes and releases locks for the parent.
    std::optional<Locksets::Holdings> locksAfterStage;
  };
  struct Reserved {
    const SyncRegion *region;
    StrandId id;
  };

  Promoted &innermost() { return *static_cast<Promoted *>(detector_.bags().levels().back().promoted); }
  void promoteRest();
  void openDiverted(SyncRegion &region);
  void beginPromotedChild();
  void endPromotedChild();
  void syncPromoted();
  void runAside(SyncRegion &region, StrandId id, const std::function<void()> &statement);

  Checker &checker_;
  Detector &detector_;
  bool areDiverted_ = false;
  SyncRegion *detached_ = nullptr;
  std::vector<Reserved> reserved_; ///< For the children of the stages that are running.
};

} // namespace spawnsan
