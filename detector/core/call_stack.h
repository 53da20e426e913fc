// The shadow call stack, which compiled code pushes and pops.
#pragma once

#include "detector/core/history/reservation.h"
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

  explicit CallStack(HotState &state) : state_(state), words_(reserve<Words>()) {
    words_->front().handles = {kNobody, kNobody};
    state.header.top = words_->data();
  }

  /// Innermost first, until `visit` returns true. Returns whether it did.
  template <class Visit> bool find(Visit visit) const {
    for (FrameWord *last = state_.header.top; last != words_->data();) {
      const SiteGroup &group = state_.recordFor(last->handles.base).group();
      FrameWord *records = last + 1 - group.groupCount;
      FrameWord *locals = records - group.localCount;
      if (visit(Activation{{locals, group.localCount}, {records, group.groupCount}, &group})) return true;
      last = locals - 1;
    }
    return false;
  }

private:
  HotState &state_;
  Reserved<Words> words_;
};

} // namespace spawnsan
