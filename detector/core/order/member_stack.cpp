#include "detector/core/order/member_stack.h"

namespace spawnsan {

void renewRecords(Detector &detector, const FrameWord *lowest) {
  HotState &state = detector.state();
  detector.heap().switchStrands();
  detector.stack().find([&](const Activation &activation) {
    const FrameWord *last = &activation.records.back();
    if (last < lowest) return true;
    if (state.header.nextRecord >= state.header.recordLimit) detector.collect();
    const Handle position = activation.position();
    Handle renewed = position;
    for (FrameWord &word : activation.records) {
      const RecordId record = state.header.nextRecord++;
      state.records[record] = state.recordFor(word.handles.base);
      if (recordOf(word.handles.base) == recordOf(position)) renewed = makeHandle(record, siteOf(position));
      word.handles = {makeHandle(record, 0), makeHandle(record, 0)};
    }
    activation.records.back().handles.position = renewed;
    return last == lowest;
  });
}

void MemberStack::save(Detector &detector, FrameWord *base) {
  detector.stack().find([&](const Activation &activation) {
    if (activation.records.data() <= base) return true;
    for (const FrameWord &word : activation.records) recordWords_.push_back(&word - (base + 1));
    return false;
  });
  FrameWord *top = std::exchange(detector.state().header.top, base);
  words_.assign(base + 1, top + 1);
}

void MemberStack::restore(Detector &detector) {
  FrameWord *&top = detector.state().header.top;
  top = std::ranges::copy(words_, top + 1).out - 1;
  words_.clear();
  recordWords_.clear();
}

void MemberStack::forEachHandle(const std::function<void(Handle &)> &visit) {
  for (const std::size_t index : recordWords_) {
    visit(words_[index].handles.base);
    visit(words_[index].handles.position);
  }
}

} // namespace spawnsan
