// What profiled code updates inline. The counting pass and the runtime share this layout.
#pragma once

#include "runtime/abi/sites.h"

#include <cstdint>

namespace spawnsan::span {

enum class CounterKind : std::uint32_t { // NOLINT(performance-enum-size): leaves no padding in a Counter
  Line,                                  ///< A loop, or the code that leads up to a call or a return.
  Spawn, ///< What the children of a spawn or a parallel loop run, their own children aside.
};

/// Each instruction is charged to one Line, and to the innermost Spawn around it.
struct Counter {
  const Location *location;
  CounterKind kind;
  std::uint32_t slot; ///< Where PathLog last put this counter's sum.
  std::uint64_t work;
  std::uint64_t children;
};

struct Charge {
  Counter *counter;
  std::uint64_t instructions;
};

/// To charge a counter, code adds to its work and to `instructions`, and appends a Charge at the cursor.
struct Tally {
  Charge *cursor;
  Charge *limit;
  std::uint64_t instructions;
  bool calledOut; ///< The strand made a call that may have taken time without counting instructions.
};

} // namespace spawnsan::span
