// Where the call chains of a race's two accesses part.
#pragma once

#include "detector/report/outline.h"

#include <optional>

namespace spawnsan::report {

/// The user's frame that makes the accesses parallel, in the first one's chain. Null if it is not known.
const Frame *forkOf(const Race &race);

/// The frames inside that one, innermost first. Nothing if the chain does not pass through it.
std::span<const Frame> framesInside(const Race &race, const Access &access);

/// One function runs both of these, and a wait between them would order the accesses.
struct Interval {
  enum class Wait : std::uint8_t { Sync, Taskwait, Barrier };

  Wait wait;
  std::string function;
  SourcePosition from;
  /// Its line is kBeyond if the function has returned by then, or has gone round a loop.
  SourcePosition to;

  static constexpr unsigned kBeyond = ~0U;
};

/// Nothing for iterations of one loop, or for threads that run the same statement.
std::optional<Interval> intervalOf(const Race &race, Outlines &outlines);

/// Of two places in one file.
inline bool isBefore(const SourcePosition &left, const SourcePosition &right) {
  return std::pair(left.line, left.column) < std::pair(right.line, right.column);
}

} // namespace spawnsan::report
