// The vector clock of each lock or atomic that has been released. A graph algorithm has millions, and visits
// them at random, so a clock of a few workers lies in the table itself, at one cache miss.
#pragma once

#include "runtime/abi/handle.h"
#include "runtime/abi/hashing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <span>
#include <utility>
#include <vector>

namespace spawnsan {

class ClockTable {
public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Empty if the object has none.
  std::span<RecordId> find(std::uintptr_t object) {
    Slot *slot = size_ != 0 ? &slotFor(object) : nullptr;
    return slot && slot->object != kFree ? timesOf(*slot) : std::span<RecordId>();
  }

  /// With room for at least that many workers. A new entry is zero.
  std::span<RecordId> make(std::uintptr_t object, std::size_t workers) {
    if (2 * size_ >= slots_.size()) grow();
    Slot &slot = slotFor(object);
    if (std::exchange(slot.object, object) == kFree) ++size_;
    if (workers > timesOf(slot).size()) {
      if (slot.wide == 0) {
        wide_.emplace_back(slot.times.begin(), slot.times.end());
        slot.wide = wide_.size();
      }
      wide_[slot.wide - 1].resize(workers);
    }
    return timesOf(slot);
  }

  void forEach(auto visit) {
    for (Slot &slot : slots_)
      if (slot.object != kFree) visit(timesOf(slot));
  }

private:
  static constexpr std::uintptr_t kFree = ~std::uintptr_t{0};

  struct alignas(32) Slot {
    std::uintptr_t object = kFree;
    std::array<RecordId, 5> times{};
    std::uint32_t wide = 0; ///< If not zero, the times are in `wide_`, before this index.
  };

  std::span<RecordId> timesOf(Slot &slot) {
    return slot.wide != 0 ? std::span(wide_[slot.wide - 1]) : std::span<RecordId>(slot.times);
  }

  Slot &slotFor(std::uintptr_t object) {
    assert(object != kFree && size_ < slots_.size());
    std::size_t index = object * kGoldenRatio >> (64 - std::countr_zero(slots_.size()));
    while (slots_[index].object != object && slots_[index].object != kFree)
      index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  void grow() {
    constexpr std::size_t kFewest = 16;
    for (const Slot &slot : std::exchange(slots_, std::vector<Slot>(std::max(kFewest, 2 * slots_.size()))))
      if (slot.object != kFree) slotFor(slot.object) = slot;
  }

  std::vector<Slot> slots_;
  std::vector<std::vector<RecordId>> wide_;
  std::size_t size_ = 0;
};

} // namespace spawnsan
