// What the user's rules say of one access, before it is part of any conflict.
#pragma once

#include "detector/check/options.h"
#include "detector/core/detector.h"
#include "detector/report/race_id.h"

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
  const Location *placeOf(Handle access);

  /// As in Findings. The accesses that one rule excuses share a label, and any other has its place's.
  Label labelOf(Handle access);
  bool isWatched(Handle access) { return ruleFor(access) != nullptr; }

private:
  /// Some frames, from the innermost outwards.
  struct Chain {
    const Location *place = nullptr;        ///< The first in the user's code.
    const report::Rule *asTop = nullptr;    ///< If the access is made in these frames.
    const report::Rule *asCaller = nullptr; ///< If it is made in a function of the user's that they call.

    [[nodiscard]] Chain calledBy(const Chain &outer) const;
  };
  struct Recent {
    Handle handle = kNobody;
    Chain chain;
  };

  Recent &slotFor(Handle handle);
  const Chain &chainOf(Handle handle);
  const Chain &chainAt(const Location &location);

  const std::vector<report::Rule> &rules_;
  Detector &detector_;
  std::vector<Recent> recent_;
  std::size_t collections_ = 0;
  std::vector<Handle> unknown_; ///< Kept between calls of chainOf(), to spare an allocation.
  std::unordered_map<const Location *, Chain> chains_;
  std::unordered_map<const Location *, Label> labels_;
  /// Inlining and headers make many Locations of one place.
  std::map<std::pair<report::Location, std::string>, Label> labelsByText_;
};

} // namespace spawnsan
