// The reducer views of a run of consecutive strands (Frigo, Halpern, Leiserson and Lewin-Berlin, "Reducers
// and Other Cilk++ Hyperobjects", SPAA 2009).
//
// A child takes over its parent's map. A continuation that runs apart from the child starts an empty one, and
// maps are merged in serial order, by the sync at the latest. One thread uses a map at a time.
#pragma once

#include "runtime/include/spawnsan/reducer_abi.h"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <malloc.h>
#include <map>

namespace spawnsan {

struct Monoid {
  std::size_t size;
  std::size_t alignment;
  __cilk_identity_fn identity;
  __cilk_reduce_fn reduce; ///< Also destroys the right view.
};

struct MallocViews {
  /// What is kept beside each view.
  struct Notes {};

  static void *allocate(std::size_t alignment, std::size_t size) { return memalign(alignment, size); }
  static void deallocate(void *view) { std::free(view); }
  /// `leftNotes` is null if the left view is the reducer itself, and is not valid after the callback.
  static void reduce(__cilk_reduce_fn callback, void *left, Notes * /*leftNotes*/, void *right,
                     Notes /*rightNotes*/) {
    callback(left, right);
  }
};

/// A callback may use reducers and spawn, so no iterator is held across one.
template <class Memory = MallocViews> class ViewMap {
public:
  struct View {
    void *storage;
    __cilk_reduce_fn reduce;
    [[no_unique_address]] typename Memory::Notes notes{};
  };

  /// The map of the serially first strand, where every reducer is its own view.
  static ViewMap leftmost() {
    ViewMap map;
    map.isLeftmost_ = true;
    return map;
  }

  /// Merging such a map changes nothing.
  [[nodiscard]] bool isEmpty() const { return !isLeftmost_ && views_.empty() && homes_.empty(); }

  /// Null if this map has no view of the reducer yet.
  [[nodiscard]] void *find(void *reducer) const {
    if (const auto found = views_.find(keyOf(reducer)); found != views_.end()) return found->second.storage;
    return isHomeOf(reducer) ? reducer : nullptr;
  }

  /// The same, but also null where the reducer is its own view.
  View *findMade(const void *reducer) {
    const auto found = views_.find(keyOf(reducer));
    return found != views_.end() ? &found->second : nullptr;
  }

  /// Makes the view on first use.
  void *viewOf(void *reducer, const Monoid &monoid) {
    if (void *view = find(reducer)) return view;
    void *view = Memory::allocate(monoid.alignment, monoid.size);
    if (!view) reportNoMemory();
    views_.emplace(keyOf(reducer), View{view, monoid.reduce});
    monoid.identity(view);
    return view;
  }

  /// Whether the reducer was made by one of this map's strands, and so is its own view here.
  [[nodiscard]] bool isHomeOf(const void *reducer) const {
    if (isLeftmost_) return true;
    const auto home = homes_.upper_bound(keyOf(reducer));
    return home != homes_.end() && home->second <= keyOf(reducer);
  }

  /// For __spawnsan_reducers_begin.
  void begin(const void *start, std::size_t size) { addHome(keyOf(start), keyOf(start) + size); }

  /// For __spawnsan_reducers_end. Views are reduced, so that what they own is destroyed with the reducer.
  /// Returns whether there were any.
  bool end(const void *start, std::size_t size) {
    for (bool hadViews = false;; hadViews = true) {
      const auto next = views_.lower_bound(keyOf(start));
      if (next == views_.end() || next->first - keyOf(start) >= size) {
        removeHomes(keyOf(start), keyOf(start) + size);
        return hadViews;
      }
      const auto node = views_.extract(next);
      reduceInto(reinterpret_cast<void *>(node.key()), nullptr, node.mapped());
    }
  }

  /// Takes in the map of the strands that follow this one's, and leaves it empty.
  void merge(ViewMap &right) {
    for (const auto &[end, start] : right.homes_) addHome(start, end);
    right.homes_.clear();
    while (!right.views_.empty()) {
      auto node = right.views_.extract(right.views_.begin());
      void *const reducer = reinterpret_cast<void *>(node.key());
      if (View *left = findMade(reducer))
        reduceInto(left->storage, &left->notes, node.mapped());
      else if (isHomeOf(reducer))
        reduceInto(reducer, nullptr, node.mapped());
      else
        views_.insert(std::move(node));
    }
  }

private:
  using Key = std::uintptr_t;

  static Key keyOf(const void *address) { return reinterpret_cast<Key>(address); }

  static void reduceInto(void *left, typename Memory::Notes *leftNotes, View right) {
    Memory::reduce(right.reduce, left, leftNotes, right.storage, right.notes);
    Memory::deallocate(right.storage);
  }

  [[noreturn, gnu::cold]] static void reportNoMemory() {
    std::fputs("SpawnSan: out of memory for a view of a reducer\n", stderr);
    std::abort();
  }

  void addHome(Key start, Key end) {
    if (isLeftmost_ || start == end) return;
    removeHomes(start, end);
    homes_.emplace(end, start);
  }

  void removeHomes(Key start, Key end) {
    for (auto home = homes_.upper_bound(start); home != homes_.end() && home->second < end;) {
      if (home->second < start) homes_.emplace(start, home->second);
      if (home->first > end) {
        home->second = end;
        return;
      }
      home = homes_.erase(home);
    }
  }

  std::map<Key, View> views_;
  std::map<Key, Key> homes_; ///< Disjoint ranges of bytes: the start of each, by its end.
  bool isLeftmost_ = false;
};

} // namespace spawnsan
