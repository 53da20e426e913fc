// parallel_reduce and parallel_deterministic_reduce. Both keep the tree that halving the range makes.
#pragma once

#include <memory>
#include <spawnsan/tbb/ranges.h>

namespace tbb {
namespace detail {
namespace model {

template <class Range, class Body, bool kIsDeterministic> struct Reduction {
  static void reduce(Range &left, Body &body, d1::task_group_context &context) {
    if (!left.is_divisible()) return void(body(left));
    Range right(left, split());
    // Otherwise the thread that takes the right half splits the body, while the left half is at work.
    std::unique_ptr<Body> rightBody(kIsDeterministic ? new Body(body, split()) : nullptr);
    Tasks tasks(context, true);
    tasks.run([&] { reduce(left, body, context); });
    tasks.run([&] {
      if (!kIsDeterministic) rightBody.reset(new Body(body, split()));
      reduce(right, *rightBody, context);
    });
    tasks.wait();
    body.join(*rightBody);
  }

  template <class Partitioner>
  static void run(const Range &range, Body &body, const Partitioner &, d1::task_group_context &context) {
    if (range.empty() || context.is_group_execution_cancelled()) return;
    Range whole(range);
    Tasks tasks(context, true);
    tasks.run([&] { reduce(whole, body, context); });
    tasks.wait();
  }

  template <class Partitioner>
  static void run(const Range &range, Body &body, const Partitioner &partitioner) {
    d1::task_group_context context;
    run(range, body, partitioner, context);
  }
};

template <class Range, class Body> using Reduce = Reduction<Range, Body, false>;
template <class Range, class Body> using DeterministicReduce = Reduction<Range, Body, true>;

} // namespace model

namespace d1 {
__SPAWNSAN_TBB_MODELS(start_reduce, model::Reduce);
__SPAWNSAN_TBB_MODELS(start_deterministic_reduce, model::DeterministicReduce);
} // namespace d1
} // namespace detail
} // namespace tbb
