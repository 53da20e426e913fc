// Reclaims the records that nothing refers to, so that memory follows the program's data and not its calls.
// Survivors are renumbered bag by bag, and those of one bag with the same call chain become one.
#pragma once

#include "detector/core/boundary_set.h"
#include "detector/core/call_stack.h"
#include "detector/core/history/heap_blocks.h"
#include "detector/core/history/lasting_accesses.h"
#include "detector/core/history/locked_histories.h"
#include "detector/core/history/shadow.h"
#include "detector/core/order/bag_snapshot.h"
#include "detector/core/order/sp_bags.h"

namespace spawnsan {

/// Holds record numbers that mark a moment. The collector renumbers these boundaries, and merges no records
/// across one.
class RecordKeeper {
public:
  virtual ~RecordKeeper() = default;

  virtual void beforeCollection() {}
  virtual void forEachBoundary(const std::function<void(RecordId &)> &visit) = 0;
  virtual void afterCollection() {}
};

/// Everything that holds handles.
struct CollectorRoots {
  HotState &state;
  CallStack &stack;
  SpBags &bags;
  Shadow &shadow;
  LockedHistories &lists;
  ReaderPairs &pairs;
  HeapBlocks &heap;
  LastingAccesses &lasting;
  const Reachability &reachability;
  const std::vector<RecordKeeper *> &keepers;
};

struct CollectorLimits {
  RecordId capacity = kFirstSideRecord - (2 * kMaxGroupsPerFunction);
  RecordId leastInterval = 1U << 17; ///< Between collections.
};

class Collector {
public:
  Collector(const CollectorRoots &roots, CollectorLimits limits);

  /// No handle may be held outside the roots. Throws std::length_error if too many records survive.
  void collect();

  /// From now on, as when records run short.
  void foldRecursion() { foldsRecursion_ = true; }

  [[nodiscard]] BagSnapshot snapshotBags() const;

private:
  struct Entry {
    Record record;
    RecordId id;
  };

  /// Returns the number of cells that it saw.
  std::size_t mark();
  [[nodiscard]] Cell marked(Cell cell, const BagSnapshot &bags);
  [[nodiscard]] Cell renumbered(Cell cell) const;
  void renumber();
  /// Between bags.
  void forEachBoundary(const std::function<void(RecordId &)> &visit) const;
  void moveBag(RecordId begin, RecordId end, bool parallel);
  [[nodiscard]] Record folded(Record record, RecordId bagBegin) const;
  void rewriteRoots();
  [[nodiscard]] Handle renumbered(Handle handle) const {
    return makeHandle(newIds_[recordOf(handle)], siteOf(handle));
  }

  CollectorRoots roots_;
  CollectorLimits limits_;
  bool foldsRecursion_ = false;
  std::vector<RecordId> newIds_;            ///< Zero for the dead; while marking, non-zero for the living.
  std::vector<std::span<Cell>> cellsInUse_; ///< After marking, no other holds a record.
  BoundarySet boundaries_;
  std::vector<Record> survivors_;
  std::vector<std::uint8_t> survivorIsParallel_;
  std::vector<Entry> table_; ///< A cache of survivors, to find equal ones.
};

} // namespace spawnsan
