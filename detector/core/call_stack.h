// The shadow call stacks, which compiled code pushes and pops. Each fiber has one.
#pragma once

#include "detector/core/history/reservation.h"
#include "detector/core/pool.h"
#include "runtime/abi/hot_state.h"

#include <span>

namespace spawnsan {

struct Activation {
  std::span<FrameWord> locals;
  std::span<FrameWord> records;
  const SiteGroup *group;

  [[nodiscard]] Handle position() const { return records.back().handles.position; }
};

class CallStack {
public:
  /// Enough for a machine stack of 128 MB and more.
  using Words = std::array<FrameWord, std::size_t{1} << 23>;

  /// Its first word stands for the call that started the fiber.
  struct OfFiber {
    Reserved<std::array<FrameWord, std::size_t{1} << 21>> words;
    FrameWord *bottom = nullptr;
    FrameWord *top = nullptr; ///< While it is not running.
    bool isInUse = false;
  };

  explicit CallStack(HotState &state) : state_(state), firstWords_(reserve<Words>()), running_(&all_.take()) {
    firstWords_->front().handles = {kNobody, kNobody};
    state.header.top = running_->bottom = firstWords_->data();
  }

  [[nodiscard]] OfFiber &running() const { return *running_; }

  /// For a fiber that the running one starts.
  OfFiber &add() {
    OfFiber &added = all_.take();
    if (!added.words) added.words = reserve<decltype(added.words)::element_type>();
    added.top = added.bottom = added.words->data();
    added.bottom->handles = {kNobody, state_.header.top->handles.position};
    return added;
  }
  void remove(OfFiber &ended) { all_.giveBack(ended); }

  void switchTo(OfFiber &next) {
    running_->top = state_.header.top;
    running_ = &next;
    state_.header.top = next.top;
  }

  /// Innermost first, until `visit` returns true. Returns whether it did.
  template <class Visit> bool findInRunning(Visit visit) const {
    return findIn(running_->bottom, state_.header.top, visit);
  }

  /// The same, and then in the other fibers.
  template <class Visit> bool find(Visit visit) const {
    bool isFound = findInRunning(visit);
    all_.forEachInUse([&](const OfFiber &other) {
      isFound = isFound || (&other != running_ && findIn(other.bottom, other.top, visit));
    });
    return isFound;
  }

  template <class Visit> void forEachStart(Visit visit) {
    all_.forEachInUse([&](OfFiber &fiber) { visit(fiber.bottom->handles.position); });
  }

private:
  template <class Visit> bool findIn(const FrameWord *bottom, FrameWord *last, Visit &visit) const {
    while (last != bottom) {
      const SiteGroup &group = state_.recordFor(last->handles.base).group();
      FrameWord *records = last + 1 - group.groupCount;
      FrameWord *locals = records - group.localCount;
      if (visit(Activation{{locals, group.localCount}, {records, group.groupCount}, &group})) return true;
      last = locals - 1;
    }
    return false;
  }

  HotState &state_;
  Reserved<Words> firstWords_;
  mutable Pool<OfFiber> all_;
  OfFiber *running_;
};

} // namespace spawnsan
