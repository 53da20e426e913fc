// What a trial does about a doubt. Copies of the process differ in where their heap blocks lie, so a plan
// goes by strands and steps, and never by addresses.
#pragma once

#include "runtime/strands/detour.h"

#include <array>
#include <compare>
#include <vector>

namespace spawnsan {

/// The strand that would have to move, or be held, to part one access from the other.
struct Side {
  StrandId id = 0;
  Mobility mobility = Mobility::Pinned;
  Dealing dealing{};

  [[nodiscard]] bool canMove() const { return mobility >= Mobility::Piece; }

  friend auto operator<=>(const Side &, const Side &) = default;
};

/// After this many of a strand's steps.
struct Point {
  StrandId strand = 0;
  std::uint32_t steps = 0;

  friend auto operator<=>(const Point &, const Point &) = default;
};

/// The innermost spawns around an access, or zeros. Once one of them has ended, the access cannot come.
using Enclosure = std::array<StrandId, 8>;

/// Where the two accesses of a doubt were made.
struct Whereabouts {
  static constexpr std::size_t kMostTakes = 3;

  Side firstSide;
  Side secondSide;
  Point first;
  Point second;
  /// Where the first took the locks, or what may be locks, that it had at its access. Zero for none.
  std::array<Point, kMostTakes> takes{};
  Enclosure aroundSecond{};
  strands::NestedStrands withinFirst{}; ///< The tasks and children of the first side that its access is in.
  bool isOnOneWorker = false;
};

struct Plan {
  enum class Moved : std::uint8_t { Nothing, First, Second };
  enum class Held : std::uint8_t {
    Nothing,
    AfterAccess, ///< At the first step after `hold` that could hand anything over.
    BeforeTake,  ///< At `hold`, until the second has made its access. That is then held in turn.
  };

  Side firstSide;
  Side secondSide;
  Enclosure aroundSecond;
  Moved moved = Moved::Nothing;
  Held held = Held::Nothing;
  Point hold{};
  Point second{};
  bool isOnOneWorker = false; ///< In the checked run.
  /// With the first held, another strand may take the second's part, such as the last to arrive.
  unsigned laterStrands = 0;
  strands::NestedStrands withinFirst{}; ///< Their parents go on while they are held.
  bool skipsSiblings =
      false; ///< The children between the two never start, so none can keep the second waiting.

  friend auto operator<=>(const Plan &, const Plan &) = default;
};

/// A plan, and those that its outcome calls for.
struct Series {
  Plan first;
  std::vector<Plan> ifSecondWaits{};
  std::vector<Plan> otherwise{};
};

/// None if no schedule can part the two. `dependsOnWorker` and `isHandedOver` are the grounds for the doubt.
std::vector<Series> plansFor(const Whereabouts &where, bool dependsOnWorker, bool isHandedOver);

} // namespace spawnsan
