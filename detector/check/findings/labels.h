// What the user's rules, comments and baseline say of one access, before it is part of any conflict.
#pragma once

#include "detector/check/options.h"
#include "detector/core/detector.h"
#include "detector/report/checkouts.h"
#include "detector/report/race_id.h"
#include "runtime/abi/hashing.h"

#include <map>
#include <unordered_map>

namespace spawnsan {

/// A program that has excuses asks about each access, so the answers are cached. A forked process keeps its
/// parent's labels, since it keeps the histories that hold them.
class Labels {
public:
  Labels(const Options &options, Detector &detector);

  /// The first rule that matches the access's call chain.
  const report::Rule *ruleFor(Handle access) { return chainOf(access).asTop; }
  /// As userLocationOf().
  const Location *placeOf(Handle access) { return chainOf(access).place->location; }
  bool hasComment(Handle access) { return examined(*chainOf(access).place).hasComment; }

  /// As in Findings. The accesses that one rule excuses share a label, and any other has its place's.
  Label labelOf(Handle access);
  bool isWatched(Handle access) {
    const Chain &chain = chainOf(access);
    return chain.asTop || examined(*chain.place).isWatched;
  }

  report::Checkouts &checkouts() { return checkouts_; }

private:
  struct Place {
    const Location *location = nullptr;
    Label label = kNoLabel; ///< Until it has been examined.
    bool hasComment = false;
    bool isWatched = false;
  };
  /// Some frames, from the innermost outwards.
  struct Chain {
    Place *place;                           ///< The first in the user's code, or else the first.
    bool isLibrary = true;                  ///< None is in the user's code.
    const report::Rule *asTop = nullptr;    ///< If the access is made in these frames.
    const report::Rule *asCaller = nullptr; ///< If it is made in a function of the user's that they call.

    [[nodiscard]] Chain calledBy(const Chain &outer) const;
  };
  struct Recent {
    Handle handle = kElsewhere;
    Chain chain{};
  };

  static constexpr unsigned kRecentBits = 10;

  Recent &slotFor(Handle handle) { return recent_[(handle * kGoldenRatio) >> (64 - kRecentBits)]; }
  const Chain &chainOf(Handle handle) {
    const Recent &recent = slotFor(handle);
    return recent.handle == handle && collections_ == detector_.collections() ? recent.chain
                                                                              : findChain(handle);
  }
  const Chain &findChain(Handle handle);
  const Chain &chainAt(const Location &location);
  const Chain &recentChainAt(const Location &location) {
    auto &[known, chain] =
        recentLocations_[(std::bit_cast<std::uintptr_t>(&location) * kGoldenRatio) >> (64 - kRecentBits)];
    if (std::exchange(known, &location) != &location) chain = &chainAt(location);
    return *chain;
  }
  const Place &examined(Place &place) {
    if (place.label == kNoLabel) examine(place);
    return place;
  }
  void examine(Place &place);

  const Options &options_;
  Detector &detector_;
  std::set<std::string> baselineLines_;
  report::Checkouts checkouts_;
  std::array<Recent, 1U << kRecentBits> recent_;
  std::size_t collections_ = 0;
  std::array<std::pair<const Location *, const Chain *>, 1U << kRecentBits> recentLocations_{};
  /// Kept between calls of findChain(), to spare an allocation.
  std::vector<std::pair<Handle, const Chain *>> unknown_;
  Place nowhere_;
  std::unordered_map<const Location *, std::pair<Place, Chain>> locations_;
  /// Inlining and headers make many Locations of one place.
  std::map<std::pair<report::Location, std::string>, Label> labels_;
};

} // namespace spawnsan
