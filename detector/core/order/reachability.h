// Refines the SP-bags for computations that are not series-parallel. Only the slow path asks.
#pragma once

#include "runtime/abi/handle.h"

#include <functional>

namespace spawnsan {

/// How an earlier access stands to the running strand.
enum class Relation : std::uint8_t {
  Serial,
  Parallel,       ///< Also to every later strand that the running one is parallel to.
  ParallelForNow, ///< It may be joined before the running strand is, so it cannot stand in for it.
};

class Reachability {
public:
  virtual ~Reachability() = default;

  /// For an access to `address` whose record counts as parallel.
  virtual Relation relate(Handle earlier, std::uintptr_t address) = 0;
  /// Of two records in one bag, the older stays parallel at least as long. Null if nothing is known.
  [[nodiscard]] virtual const void *bagOf(Handle handle) const = 0;

  /// The collector renumbers these, and merges no records across a boundary.
  virtual void forEachBoundary(const std::function<void(RecordId &)> &visit) = 0;
  virtual void forEachHandle(const std::function<void(Handle &)> &visit) = 0;
};

} // namespace spawnsan
