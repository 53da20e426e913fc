// The back end of libstdc++'s parallel algorithms. Its own keeps neighbouring elements together, and sorts
// and merges with raw tasks. Here any two elements are parted.
#pragma once

#include <deque>
#include <iterator>
#include <memory>
#include <optional>
#include <vector>

/// Tells the passes that this file's parallel algorithms are checked.
[[gnu::used]] inline const char __spawnsan_parallel_algorithms = 0;

namespace __pstl::__tbb_backend {

using __real___tbb_backend::__buffer;
using __real___tbb_backend::__cancel_execution;
using __real___tbb_backend::__parallel_for;
using __real___tbb_backend::__parallel_invoke;
using __real___tbb_backend::__parallel_reduce;
using __real___tbb_backend::__parallel_transform_scan;

template <class... Functions> void inParallel(const Functions &...functions) {
  tbb::this_task_arena::isolate([&] { tbb::parallel_invoke(functions...); });
}

/// A transformed element, which may be a reference, and need not convert to the type of the sum.
template <class Transform, class Index> class Term {
  using Value = decltype(std::declval<Transform &>()(std::declval<Index &>()));
  struct Held {
    Value value;
  };
  std::unique_ptr<Held> held_;

public:
  void compute(Transform transform, Index at) { held_.reset(new Held{transform(at)}); }
  Value &&get() { return std::forward<Value>(held_->value); }
};

/// Of at least two elements.
template <class Sum, class Index, class Transform, class Combine>
Sum sumOf(Index first, Index last, const Transform &transform, Combine combine) {
  const auto count = last - first;
  if (count > 3) {
    const Index middle = first + count / 2;
    std::optional<Sum> left, right;
    __tbb_backend::inParallel(
        [&] { left.emplace(__tbb_backend::sumOf<Sum>(first, middle, transform, combine)); },
        [&] { right.emplace(__tbb_backend::sumOf<Sum>(middle, last, transform, combine)); });
    return combine(*left, *right);
  }
  Term<Transform, Index> terms[3];
  __tbb_backend::inParallel([&] { terms[0].compute(transform, first); },
                            [&] { terms[1].compute(transform, first + 1); },
                            [&] {
                              if (count == 3) terms[2].compute(transform, first + 2);
                            });
  Sum sum(combine(terms[0].get(), terms[1].get()));
  if (count == 3) sum = combine(sum, terms[2].get());
  return sum;
}

template <class Policy, class Index, class Transform, class Sum, class Combine, class Reduce>
Sum __parallel_transform_reduce(Policy &&, Index first, Index last, Transform transform, Sum initial,
                                Combine combine, Reduce reduce) {
  if (last - first < 2) return reduce(first, last, initial);
  Sum rest = __tbb_backend::sumOf<Sum>(first, last, transform, combine);
  return combine(initial, rest);
}

template <class Policy, class Index, class Sum, class Reduce, class Combine, class Scan, class Apex>
void __parallel_strict_scan(Policy &&, Index count, Sum initial, Reduce reduce, Combine combine, Scan scan,
                            Apex apex) {
  const auto forEach = [&](const auto &body) {
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(Index(0), count, body); });
  };
  std::vector<std::optional<Sum>> before(count + 1);
  forEach([&](Index at) { before[at + 1].emplace(Reduce(reduce)(at, Index(1))); });
  before[0].emplace(initial);
  for (Index at = 0; at < count; ++at) *before[at + 1] = combine(*before[at], *before[at + 1]);
  apex(*before[count]);
  forEach([&](Index at) { Scan{scan}(at, Index(1), *before[at]); });
}

/// For a partial sort, `sortLeaf` may order only the first elements. Of two, that orders both.
template <class Policy, class Iterator, class Compare, class SortLeaf>
void __parallel_stable_sort(Policy &&policy, Iterator first, Iterator last, Compare compare,
                            SortLeaf sortLeaf, std::size_t = 0) {
  if (last - first <= 2) return void(sortLeaf(first, last, compare));
  const Iterator middle = first + (last - first) / 2;
  __tbb_backend::inParallel(
      [&] { __tbb_backend::__parallel_stable_sort(policy, first, middle, compare, sortLeaf); },
      [&] { __tbb_backend::__parallel_stable_sort(policy, middle, last, compare, sortLeaf); });
  // Clang warns of something deprecated inside std::inplace_merge, which would fail a build with -Werror.
  std::deque<typename std::iterator_traits<Iterator>::value_type> left(std::make_move_iterator(first),
                                                                       std::make_move_iterator(middle));
  for (Iterator right = middle; !left.empty(); ++first) {
    if (right != last && compare(*right, left.front())) {
      *first = std::move(*right++);
    } else {
      *first = std::move(left.front());
      left.pop_front();
    }
  }
}

template <class Policy, class Left, class Right, class Out, class Compare, class MergeLeaf>
void __parallel_merge(Policy &&policy, Left left, Left leftEnd, Right right, Right rightEnd, Out out,
                      Compare compare, MergeLeaf mergeLeaf) {
  const auto leftCount = leftEnd - left;
  const auto rightCount = rightEnd - right;
  if (leftCount + rightCount <= 2) return void(mergeLeaf(left, leftEnd, right, rightEnd, out, compare));
  Left leftCut = left + leftCount / 2;
  Right rightCut = right + rightCount / 2;
  if (leftCount < rightCount)
    leftCut = std::upper_bound(left, leftEnd, *rightCut, compare);
  else
    rightCut = std::lower_bound(right, rightEnd, *leftCut, compare);
  const Out outCut = out + ((leftCut - left) + (rightCut - right));
  __tbb_backend::inParallel(
      [&] {
        __tbb_backend::__parallel_merge(policy, left, leftCut, right, rightCut, out, compare, mergeLeaf);
      },
      [&] {
        __tbb_backend::__parallel_merge(policy, leftCut, leftEnd, rightCut, rightEnd, outCut, compare,
                                        mergeLeaf);
      });
}

} // namespace __pstl::__tbb_backend
