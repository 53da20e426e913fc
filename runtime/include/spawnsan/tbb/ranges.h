// What the models of the algorithms over ranges share.
#pragma once

#include <spawnsan/tbb/tasks.h>

namespace tbb {
namespace detail {
namespace model {

/// Visits the smallest pieces that any partitioner could make, from left to right.
template <class Range, class Visit> void forEachPiece(Range &range, const Visit &visit) {
  if (!range.is_divisible()) return visit(range);
  Range right(range, split());
  forEachPiece(range, visit);
  forEachPiece(right, visit);
}

} // namespace model
} // namespace detail
} // namespace tbb

/// Partial specialisations of an algorithm's class, one for each partitioner.
#define __SPAWNSAN_TBB_MODEL(algorithm, Partitioner, Model)                                                  \
  template <class Range, class Body> struct algorithm<Range, Body, Partitioner> : Model<Range, Body> {}
#define __SPAWNSAN_TBB_MODELS(algorithm, Model)                                                              \
  __SPAWNSAN_TBB_MODEL(algorithm, const simple_partitioner, Model);                                          \
  __SPAWNSAN_TBB_MODEL(algorithm, const auto_partitioner, Model);                                            \
  __SPAWNSAN_TBB_MODEL(algorithm, const static_partitioner, Model);                                          \
  __SPAWNSAN_TBB_MODEL(algorithm, affinity_partitioner, Model)
