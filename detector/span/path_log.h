// The charges along the paths that may yet turn out to be the critical one.
//
// A serial run charges a child and then its continuation, so each is a range of the log. Whichever loses at
// the sync is dropped in constant time, and what is left at the end is the critical path.
#pragma once

#include "detector/core/history/reservation.h"
#include "runtime/abi/tally.h"

#include <array>
#include <span>
#include <utility>

namespace spawnsan::span {

class PathLog {
public:
  using Position = Charge *;

  /// Fits the processor's second-level cache.
  static constexpr std::size_t kUsualRoom = 8192;

  explicit PathLog(Tally &tally, std::size_t room = kUsualRoom);

  [[nodiscard]] Position end() const { return tally_->cursor; }
  [[nodiscard]] bool isFull() const { return tally_->cursor >= tally_->limit; }
  void append(Charge charge) { *tally_->cursor++ = charge; }

  /// Null if that is not known.
  [[nodiscard]] const Counter *lastCharged() const {
    return end() != charges_->data() ? end()[-1].counter : nullptr;
  }
  void moveTo(Tally &tally) { tally_ = &tally; }

  std::span<const Charge> takeFrom(Position begin) {
    return {begin, sumUp(begin, std::exchange(tally_->cursor, begin), begin)};
  }
  void dropFrom(Position begin) { tally_->cursor = begin; }
  /// Turns the range into a hole, which the next compaction closes.
  static void drop(Position begin, Position end) {
    if (begin != end) *begin = {nullptr, static_cast<std::uint64_t>(end - begin)};
  }

  /// Leaves at most one charge for each counter between two boundaries. These ascend, and are moved along.
  std::span<const Charge> compact(std::span<Position *const> boundaries);

private:
  using Storage = std::array<Charge, std::size_t{1} << 26>;

  Position sumUp(Position from, Position to, Position out);

  Tally *tally_;
  std::size_t room_;
  Reserved<Storage> charges_ = reserve<Storage>(); ///< Never moves, since a signal handler may fill it.
};

} // namespace spawnsan::span
