// What the spawnsan command asks of one run of a program built in witness mode, and what the run answers.
#pragma once

#include "detector/report/model.h"
#include "runtime/abi/step_kind.h"

#include <optional>
#include <set>

namespace spawnsan::witness {

/// Names the file of a plan, for a process that the spawnsan command has not given one. With a plan, a
/// process does not check for races.
inline constexpr const char *kPlanVariable = "SPAWNSAN_SCHEDULE";

/// One step of a run, named without lines or addresses. Numbers start at 1.
struct StepName {
  std::vector<std::uint64_t> spawnPath; ///< Which child of the root, which child of that one, and so on.
  std::string function;                 ///< The innermost of the user's.
  StepKind kind = StepKind::Read;
  std::uint64_t occurrence = 0; ///< Among that child's steps of this kind and function.

  friend bool operator==(const StepName &, const StepName &) = default;
};

/// One side of a race, as a report gives it.
struct Place {
  report::SourcePosition innermost;
  report::SourcePosition users;
  bool writes = false;
};

/// With no order and no seed, the run is serial.
struct Plan {
  /// A strand that comes to one of these steps waits until those before it are done.
  std::vector<StepName> order{};
  bool firstOnlyArrives = false; ///< The first step counts as done as soon as a strand comes to it.
  std::optional<std::uint64_t> seed{};
  std::vector<Place> wanted{}; ///< The two sides of a race, whose steps are to be found.
  bool skewsClocks = false;
};

/// Steps of two parallel strands that conflict. Each side has one step, or the read and the write of an
/// update.
struct Collision {
  std::vector<StepName> earlier;
  std::vector<StepName> later;
};

struct TakenStep {
  StepName name;
  report::SourcePosition position;
  std::string value; ///< Empty unless it is a number.
};

enum class Reordering : std::uint8_t {
  None,
  Possible, ///< One of the two steps is a call.
  Certain,
};

struct Trace {
  bool hasSpawned = false;
  std::vector<Collision> collisions;
  std::set<std::string> enteredFunctions; ///< Of those that the order names.
  std::vector<TakenStep> steps;
  Reordering reordering = Reordering::None;
  bool isHolding = false; ///< A strand is waiting for its turn.
  bool isDeadlocked = false;
};

} // namespace spawnsan::witness
