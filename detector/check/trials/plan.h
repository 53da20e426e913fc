// What a trial does about a doubt. Copies of the process differ in where their heap blocks lie, so a plan
// goes by strands and steps, and never by addresses.
#pragma once

#include "runtime/strands/detour.h"

#include <array>
#include <compare>
#include <optional>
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

/// Where the first side of a trial took what may have stopped the second, or zeros.
using Obstacles = std::array<Point, 2>;

/// A strand around an access. Once it has ended, with all that it forked, the access cannot come.
struct Enclosing {
  StrandId id = 0;
  std::uint64_t forks = 0; ///< That it had made by the time of the access.

  friend auto operator<=>(const Enclosing &, const Enclosing &) = default;
};
/// Some of them, or zeros.
using Enclosure = std::array<Enclosing, 16>;

/// A strand's first read at a site, as host::site() gives it, from a point on.
struct Read {
  Point after;
  std::uintptr_t site = 0;

  friend auto operator<=>(const Read &, const Read &) = default;
};

/// The reads through which other strands heard of the first access, before they told the second. The latest
/// is first. One with no site is at a plain flag.
using Relays = std::array<Read, strands::kMostRelays>;

/// A way by which word of the first access may have come to the second, with no release or no acquire in it.
struct WeakPath {
  Read read{}; ///< The last, by the second or by a strand that it follows.
  Relays relays{};
  StrandId writer = 0; ///< Of what that read saw.

  [[nodiscard]] bool exists() const { return read.after.strand != 0 || relays.front().after.strand != 0; }
};

/// Where the two accesses of a doubt were made. A point or a side is zero where there is none.
struct Whereabouts {
  Side firstSide;
  Side secondSide;
  Point first;
  Point second;
  std::array<WeakPath, 3> weakPaths{}; ///< The likeliest come first.
  /// Spawns inside the two sides, after which an access may have come to another worker than its address.
  std::array<Point, 3> steals{};
  Point wait{}; ///< The last before the first access, in which its worker could have run the second side.
  Enclosure aroundSecond{};
  strands::NestedStrands withinFirst{}; ///< The tasks and children of the first side that its access is in.
  Side innermostFirst{};                ///< The last of these.
  /// A trial can follow the checked run up to this fork of the phase, counted from one.
  std::uint64_t sharedForks = 0;
  std::uint64_t length =
      0; ///< As Detector::effort() less waits, from the first side's start to the second access.
  bool isOnOneWorker = false;
  bool goesByWorker = false;   ///< As in Plan.
  bool doesFirstGoOn = false;  ///< After the access, its side took a lock, or wrote to an atomic.
  bool doesWorkerGoOn = false; ///< So did a later strand of its worker.
};

struct Plan {
  enum class Moved : std::uint8_t { Nothing, First, Second };
  enum class Held : std::uint8_t {
    Nothing,
    AfterAccess, ///< At the first step after `hold` that could hand anything over.
    BeforeTake,  ///< At `hold`, until the second has made its access. That is then held in turn.
    InWait,      ///< At `hold`, while the second runs on its worker: see reentry.h.
  };

  Side firstSide;
  Side secondSide;
  Enclosure aroundSecond;
  Moved moved = Moved::Nothing;
  Held held = Held::Nothing;
  Point hold{};
  Point second{};
  Read weakRead{}; ///< The second is held there in turn, so that it sees what the first goes on to write.
  /// The second goes on once this has ended, as well as the relays. Zero stands for the first side.
  StrandId awaited = 0;
  Relays relays{};          ///< These are held until then.
  unsigned distance = 1;    ///< As in Detour.
  bool isMovedLast = false; ///< The same.
  Point steal{};            ///< From its next spawn on, the rest of that strand runs on another worker.
  /// The checked run had both on one worker, where the clocks tell less. So the trial goes on after the hold.
  bool judgesChain = false;
  /// With the first held or moved, another strand may take the second's part, such as the last to arrive.
  unsigned laterStrands = 0;
  strands::NestedStrands withinFirst{}; ///< Their parents go on while they are held.
  /// Around the first side. While one of them waits, its worker may not start the second.
  strands::NestedStrands tiedTasks{};
  /// The children between the two never start, so none can keep the second waiting.
  bool skipsSiblings = false;
  bool isPatient = false;    ///< The second may give up a wait after many attempts, and go on regardless.
  bool goesByWorker = false; ///< A strand may take other steps if it is moved.

  friend auto operator<=>(const Plan &, const Plan &) = default;
};

/// A plan, and those that its outcome calls for.
struct Series {
  Plan first;
  /// Its hold is where the trial before it found that the first side took something: see takes.h.
  std::optional<Plan> beforeTake{};
  std::vector<Plan> ifSecondWaits{};
  std::vector<Plan> otherwise{};
  bool isForWorkersData = false; ///< It is of no use once the two have met on two workers.
};

/// None if no schedule is known that parts the two.
std::vector<Series> plansFor(const Whereabouts &where, bool isHandedOver);

/// One hold serves all that meet the same first access, if it lasts until each has had its chance.
void shareHolds(const std::vector<Plan *> &plans);

} // namespace spawnsan
