// What has been freed or unmapped, and is held back from reuse. It is here since the collector renumbers
// its handles; check/memory/quarantine.h decides what is held.
#pragma once

#include "runtime/abi/handle.h"

#include <map>
#include <vector>

namespace spawnsan {

struct FreedBlock {
  std::uintptr_t start;
  std::size_t size; ///< All that the allocator gave, which may be more than was asked for.
  Handle allocation;
  Handle death; ///< kNobody if the free was not checked.
  bool mayBePublished;
  bool staysApart = false; ///< It is never joined to its neighbours.
  bool isShrunk = false;   ///< Its pages have been given back.
};

struct UnmappedRange {
  std::uintptr_t start;
  Handle death;
  bool isCollapsed = false; ///< Its history is kept for the range as a whole.
};

/// One that parallel code made, and has not unmapped yet.
struct NewMapping {
  std::size_t size;
  Handle allocation;
  std::uint32_t publicationsBefore;
};

struct FreedBlocks {
  std::vector<FreedBlock> recent;                   ///< Oldest first.
  std::vector<FreedBlock> kept;                     ///< By address.
  std::map<std::uintptr_t, UnmappedRange> unmapped; ///< Disjoint, by their ends.
  std::map<std::uintptr_t, NewMapping> mapped;      ///< By their starts.

  template <class Visit> void forEachHandle(Visit &&visit) {
    const auto visitEach = [&](auto &blocks) {
      for (FreedBlock &block : blocks) {
        visit(block.allocation);
        visit(block.death);
      }
    };
    visitEach(recent);
    visitEach(kept);
    for (auto &entry : unmapped) visit(entry.second.death);
    for (auto &entry : mapped) visit(entry.second.allocation);
  }
};

} // namespace spawnsan
