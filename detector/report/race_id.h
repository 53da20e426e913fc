// What makes two findings the same race.
#pragma once

#include "detector/report/model.h"

#include <tuple>
#include <utility>

namespace spawnsan::report {

/// The innermost frame in the user's code, else the innermost frame, else an unknown one.
Frame userFrameOf(const Stack &stack);
inline Frame userFrameOf(const Access &access) { return userFrameOf(access.stack); }
inline SourcePosition locationOf(const Access &access) { return userFrameOf(access).position; }

inline constexpr std::size_t kMostAllocators = 4;

/// What tells one kind of heap block from another: the user's line that allocated it, and its callers' lines
/// up to a function that leads to both accesses. So two calls of an `xmalloc` differ, and two calls of a
/// function that races on its own block do not. A recursive function counts once, and there are at most
/// kMostAllocators.
Stack allocatorsOf(const Race &race);

/// File, line and column.
using Location = std::tuple<std::string, unsigned, unsigned>;

/// Programs built in different directories may give one file two names, or two files the same name.
Location acrossPrograms(const SourcePosition &position);

/// A report has one entry for each key.
struct RaceKey {
  Location lesser; ///< Of the two accesses.
  Location greater;
  Storage storage;
  std::string name;
  std::vector<Location> origin; ///< A variable's declaration, or a block's allocators.

  friend auto operator<=>(const RaceKey &, const RaceKey &) = default;
};

RaceKey raceKey(const Race &race, Location (&locate)(const SourcePosition &) = acrossPrograms);

/// Eight hex digits that depend on the text alone.
std::string shortDigest(std::string_view text);

/// A digest of the key, with files named as the compiler was given them.
std::string raceId(const Race &race);

} // namespace spawnsan::report
