// Finds, in a trial, what the first side has taken that the others then come to. That may be a lock, a ticket
// or a flag, so it goes by use and not by kind.
#pragma once

#include "detector/check/trials/plan.h"
#include "runtime/abi/hashing.h"

#include <bit>
#include <bitset>
#include <unordered_map>

namespace spawnsan {

class Takes {
public:
  using Object = const volatile void *;

  Takes(const Side &first, const Side &second) : first_(first), second_(second) {}

  // Until the hold is over.
  void noteRead(const Strand &strand, Object object);
  void noteStep(const Strand &strand, strands::Step step, Object object);
  /// The side is held before that step. `isAtTake` says that an earlier trial chose it as a take.
  void beginHold(strands::Step step, Object object, bool isAtTake);

  /// The likeliest reasons for a wait.
  [[nodiscard]] Obstacles obstacles() const;
  /// Where the second side only looks at what the first has taken, if it is doing so.
  [[nodiscard]] Point test() const;
  /// What the side is about to give back may have made another skip its access, with no wait.
  [[nodiscard]] Point claim() const { return claimMet_; }

private:
  enum class Kind : std::uint8_t { Store, Open, Closed };
  struct Take {
    Point point;
    std::uint64_t order = 0;
    Kind kind = Kind::Store;
    bool wasTested = false;
  };

  struct Use {
    Object object = nullptr;
    Point test{}; ///< If it is a read by the second side.
  };

  static constexpr unsigned kFilterBits = 12;
  static std::size_t filterIndexOf(Object object) {
    return std::bit_cast<std::uintptr_t>(object) * kGoldenRatio >> (64 - kFilterBits);
  }

  /// Returns false for a strand of the side, before the hold.
  bool noteIfOthers(const Strand &strand, Object object, bool isRead);
  /// The innermost of the two that it is in, or null.
  const Side *sideOf(const Strand &strand);
  void meet(Object object);

  Side first_;
  Side second_;
  std::pair<StrandId, const Side *> lastAsked_{};
  std::unordered_map<Object, Take> byObject_;
  std::uint64_t made_ = 0;
  std::array<Object, 2> lastReads_{};              ///< Of the side, since its last step. An update reads too.
  std::unordered_map<const void *, Use> lastUses_; ///< By the others' fibers.
  const void *lastUser_ = nullptr;
  Use *lastUse_ = nullptr; ///< That one's entry.
  bool isHeld_ = false;
  std::bitset<1U << kFilterBits>
      mayBeTaken_; ///< Once the side is held. It spares most searches of `byObject_`.
  Object claimed_ = nullptr;
  Take latestMet_;
  Point claimMet_;
};

} // namespace spawnsan
