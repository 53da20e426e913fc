// Objects that are used again without being destroyed, so that their vectors keep their storage.
#pragma once

#include <deque>
#include <vector>

namespace spawnsan {

/// T has a member `bool isInUse`.
template <class T> class Pool {
public:
  T &take() {
    if (spare_.empty()) spare_.push_back(&all_.emplace_back());
    T &taken = *spare_.back();
    spare_.pop_back();
    taken.isInUse = true;
    return taken;
  }

  void giveBack(T &object) {
    object.isInUse = false;
    spare_.push_back(&object);
  }

  [[nodiscard]] std::size_t countInUse() const { return all_.size() - spare_.size(); }

  void forEachInUse(auto visit) {
    for (T &object : all_)
      if (object.isInUse) visit(object);
  }

private:
  std::deque<T> all_;
  std::vector<T *> spare_;
};

} // namespace spawnsan
