// What the slow path has just made of some histories. A loop over data that was handed over, or that has many
// readers, meets one history in cell after cell. Those cells then share one list, and cost no search.
#pragma once

#include "detector/core/findings.h"
#include "runtime/abi/hashing.h"

#include <array>
#include <bit>

namespace spawnsan {

class Transitions {
public:
  /// One that holds no lock.
  struct Access {
    std::uint64_t stretch; ///< As in HeapBlocks.
    Handle handle;
    bool writes;

    friend bool operator==(const Access &, const Access &) = default;
  };

  /// `alike` is as in Findings.
  void add(Cell before, const Access &access, Cell after, Bytes alike) {
    known_[indexOf(before, access)] = {before, after, access, alike};
  }

  /// Changes the history of these bytes as it was changed before. Otherwise returns false.
  bool repeat(Cell &history, const Access &access, Bytes bytes) const {
    const Transition &known = known_[indexOf(history, access)];
    if (known.before != history || known.access != access || !known.alike.contains(bytes)) return false;
    history = known.after;
    return true;
  }

private:
  static constexpr unsigned kBits = 10;

  struct Transition {
    Cell before;
    Cell after;
    Access access;
    Bytes alike;
  };

  static std::size_t indexOf(Cell history, const Access &access) {
    return (std::bit_cast<std::uint64_t>(history) + (std::uint64_t{access.handle} * kGoldenRatio)) *
               kGoldenRatio >>
           (64 - kBits);
  }

  std::array<Transition, 1U << kBits> known_{};
};

} // namespace spawnsan
