// What a strand in a search has read of other strands' writes. A chain of hand-overs may have formed by
// chance, while the strand really went by a flag that hands nothing over.
#pragma once

#include "detector/check/trials/plan.h"

#include <memory>
#include <span>

namespace spawnsan {

/// Counts the moments of a search, whose records a collection renumbers.
using SearchTime = std::uint64_t;

/// A read of what another strand wrote.
struct Hop {
  Read read;
  SearchTime written = 0;
  bool isWeak = false; ///< It had no release, or no acquire.
  StrandId writer = 0;
  bool isUpdate = false; ///< The write was one, so its object is likelier a count than a flag.
};

/// A strand's own read, then the last of that writer before its write, and so on.
using Hops = std::shared_ptr<const std::array<Hop, 1 + strands::kMostRelays>>;

/// The latest at a few sites, of those that have a weak hop.
class Hearsay {
public:
  void add(const Hops &hops);
  /// Of a strand that this one will follow. They displace none of its own.
  void inherit(const Hearsay &other);

  /// Adds those with a weak hop that was written from then on, each as far back as that goes. The latest is
  /// first.
  void collect(SearchTime since, std::vector<std::span<const Hop>> &found) const;

private:
  // The latest is first in each.
  std::vector<Hops> own_;
  std::vector<Hops> inherited_;
};

/// The part that came after `since`.
std::span<const Hop> hopsSince(SearchTime since, std::span<const Hop> hops);

/// From what the second has `heard`. Those that polled a plain flag may have passed word on too.
void chooseWeakPaths(Whereabouts &where, std::span<const std::span<const Hop>> heard,
                     std::span<const Hop> pollers);

} // namespace spawnsan
