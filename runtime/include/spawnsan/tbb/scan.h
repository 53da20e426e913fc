// parallel_scan. Every piece but the last is scanned twice.
#pragma once

#include <deque>
#include <spawnsan/tbb/ranges.h>

namespace tbb {
namespace detail {
namespace model {

template <class Range, class Body> struct Scan {
  template <class Partitioner> static void run(const Range &range, Body &body, const Partitioner &) {
    if (range.empty()) return;
    std::deque<Range> pieces;
    std::deque<Body> before; ///< Comes to hold the sum of all that precedes each piece.
    Range whole(range);
    forEachPiece(whole, [&](Range &piece) {
      pieces.push_back(piece);
      before.emplace_back(body, split());
    });
    d1::task_group_context context;
    Tasks tasks(context, true);
    for (std::size_t index = 1; index < pieces.size(); ++index)
      tasks.run([&, index] { before[index](pieces[index - 1], d1::pre_scan_tag()); });
    tasks.wait();
    for (std::size_t index = 0; index < pieces.size(); ++index)
      before[index].reverse_join(index == 0 ? body : before[index - 1]);
    for (std::size_t index = 0; index < pieces.size(); ++index)
      tasks.run([&, index] { before[index](pieces[index], d1::final_scan_tag()); });
    tasks.wait();
    body.assign(before.back());
  }
};

} // namespace model

namespace d1 {
__SPAWNSAN_TBB_MODEL(start_scan, simple_partitioner, model::Scan);
__SPAWNSAN_TBB_MODEL(start_scan, auto_partitioner, model::Scan);
} // namespace d1
} // namespace detail
} // namespace tbb
