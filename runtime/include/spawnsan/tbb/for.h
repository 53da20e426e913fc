// parallel_for, and so parallel_sort. Each piece has its own copy of the body.
#pragma once

#include <spawnsan/tbb/ranges.h>

namespace tbb {
namespace detail {
namespace model {

template <class Range, class Body> struct For {
  struct Piece {
    Range range;
    const Body *body;

    void operator()() {
      const Body own(*body);
      own(range);
    }
  };

  template <class Partitioner>
  static void run(const Range &range, const Body &body, const Partitioner &,
                  d1::task_group_context &context) {
    if (range.empty() || context.is_group_execution_cancelled()) return;
    Range whole(range);
    Tasks tasks(context, true);
    forEachPiece(whole, [&](Range &piece) { tasks.run(Piece{piece, &body}); });
    tasks.wait();
  }

  template <class Partitioner>
  static void run(const Range &range, const Body &body, const Partitioner &partitioner) {
    d1::task_group_context context;
    run(range, body, partitioner, context);
  }
};

} // namespace model

namespace d1 {
__SPAWNSAN_TBB_MODELS(start_for, model::For);
}
} // namespace detail
} // namespace tbb
