// The members of a team take turns at the same words of the shadow call stack.
#pragma once

#include "detector/core/detector.h"

namespace spawnsan {

/// Gives new records to the activations whose last words are at or above `lowest`, for a new strand's
/// accesses.
void renewRecords(Detector &detector, const FrameWord *lowest);

/// The activations of a member that is not running.
class MemberStack {
public:
  /// Takes those above `base` off the stack.
  void save(Detector &detector, FrameWord *base);
  void restore(Detector &detector);

  void forEachHandle(const std::function<void(Handle &)> &visit);

private:
  std::vector<FrameWord> words_;
  std::vector<std::size_t> recordWords_;
};

} // namespace spawnsan
