#include "detector/check/memory/per_worker.h"

namespace spawnsan {

void PerWorkerMemory::add(std::uintptr_t start, std::size_t size) {
  if (size == 0) return;
  erase(start, size);
  ranges_[start + size] = {start, localAt(start)};
}

void PerWorkerMemory::erase(std::uintptr_t start, std::size_t size) {
  const std::uintptr_t end = start + size;
  for (auto range = ranges_.upper_bound(start); range != ranges_.end() && range->second.start < end;) {
    if (range->second.start < start) ranges_[start] = range->second;
    if (range->first > end) {
      range->second.start = end;
      return;
    }
    range = ranges_.erase(range);
  }
}

bool PerWorkerMemory::covers(const Conflict &conflict) const {
  for (std::uintptr_t next = conflict.address; next < conflict.address + conflict.size;) {
    const auto range = ranges_.upper_bound(next);
    if (range == ranges_.end() || range->second.start > next) return false;
    if (range->second.local && range->second.local != localAt(next)) return false;
    next = range->first;
  }
  // The end of a lifetime touches every worker's part.
  return std::ranges::none_of(std::array{conflict.first, conflict.second}, [&](Handle handle) {
    return handle != kNobody && detector_.state().siteFor(handle).kind == SiteKind::Death;
  });
}

const Variable *PerWorkerMemory::localAt(std::uintptr_t address) const {
  for (const DynamicLocal &local : objects_.dynamicLocals())
    if (address - local.start < local.size) return local.variable;
  const Variable *found = nullptr;
  detector_.stack().find([&](const Activation &activation) {
    for (std::size_t index = 0; index < activation.locals.size() && !found; ++index)
      if (const Variable *variable = activation.group->locals.get()[index].get();
          address - activation.locals[index].local < variable->size)
        found = variable;
    return found != nullptr;
  });
  return found;
}

} // namespace spawnsan
