// The reducer views of a checked run, in which every continuation gets its own as if it had been stolen.
#pragma once

#include "detector/check/memory/scalar_views.h"
#include "detector/core/detector.h"
#include "runtime/reducers/view_map.h"

#include <set>

namespace spawnsan {

/// Through the allocator model, so that a view is ordinary memory to the detector.
struct CheckedViewMemory {
  using Notes = ScalarView;

  static void *allocate(std::size_t alignment, std::size_t size);
  static void deallocate(void *view);
  static void reduce(__cilk_reduce_fn callback, void *left, Notes *leftNotes, void *right, Notes rightNotes);
};

class StrandViews {
  using Map = ViewMap<CheckedViewMemory>;

  /// The views of a finished child, and of the strand that spawned it.
  struct Waiting {
    std::size_t depth; ///< Of its region in the SP-bags.
    Map views;
  };

public:
  struct OfFiber {
    Map running = Map::leftmost();
    std::vector<Waiting> waiting;
  };

  /// A region keeps the views of this many finished children for its sync. Beyond that the older half are
  /// reduced early, so that a long loop needs few views.
  static constexpr std::size_t kMaxWaiting = 32;

  explicit StrandViews(Detector &detector) : detector_(detector) {}

  /// While this is false, endChild() and sync() need not be called.
  [[nodiscard]] bool any() const { return !waiting_.empty(); }

  void exchange(OfFiber &other) {
    std::swap(running_, other.running);
    waiting_.swap(other.waiting);
  }
  /// The running fiber must not use the reducers themselves as its views, since another does.
  void beginAsStolen() { waiting_.push_back({0, std::exchange(running_, {})}); }

  /// Precedes the detector's call of the same name.
  void endChild();
  /// Follows the detector's.
  void sync();

  /// An early reduction is in series with the children whose views it reduces, which the bags do not show.
  [[nodiscard]] bool excuses(const Conflict &conflict) const {
    return !reducingAt_.empty() && isReducingAfter(conflict.first);
  }

  void *viewOf(void *reducer, const Monoid &monoid, __spawnsan_view_use use);
  void begin(void *start, std::size_t size);
  /// Returns false if a finished child still had a view, which a parallel run would reduce too late.
  bool end(void *start, std::size_t size);
  /// For a block that is being freed. Returns false if it holds a reducer with views yet to be reduced.
  bool endInBlock(void *start, std::size_t size) { return viewed_.empty() || endViewed(start, size); }

private:
  bool isPastLeftmost();
  [[nodiscard]] bool othersHoldPartOf(void *reducer, const ScalarView &own) const;
  bool endViewed(void *start, std::size_t size);
  void reduceEarly(std::size_t depth);
  [[nodiscard]] bool isReducingAfter(Handle access) const;
  [[nodiscard]] std::size_t firstWaitingAt(std::size_t depth) const;
  std::vector<Map> take(std::size_t first, std::size_t count);

  Detector &detector_;
  Map running_ = Map::leftmost();
  std::vector<Waiting> waiting_;        ///< In serial order, so the leftmost map is first.
  std::set<std::uintptr_t> viewed_;     ///< Every reducer with a view, and some that no longer have one.
  std::vector<std::size_t> reducingAt_; ///< The depths of the early reductions in progress, which may nest.
};

} // namespace spawnsan
