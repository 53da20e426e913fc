// How a trial departs from the schedule of the checked run. Each front end does its part.
#pragma once

#include "runtime/abi/events.h"

#include <algorithm>
#include <array>
#include <chrono>

namespace spawnsan::strands {

/// A moment at which a trial can hold a strand.
enum class Step : std::uint8_t {
  Fork,
  HarmlessSpawn, ///< One that needs no strand. The compiled code keeps its records across it.
  Relaxed,       ///< An atomic write that hands nothing over.
  Take,          ///< Of a lock or a permit.
  Update,        ///< An atomic one, which may do either of these.
  Give,
  /// Its worker may start another task meanwhile. The object is null, or the strand whose tasks alone it may.
  Wait,
  Park, ///< Another worker may be the one to go on with it.
};

/// Follows a copy of the process. Any of these may hold the running strand, or end the process.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void began(Strand &strand) = 0;
  virtual void reaches(Strand &strand, Step step, const volatile void *object) = 0;
  /// An atomic read, or the read of an update or a lock. It is no step, since a wait makes any number of
  /// them.
  virtual void reads(Strand &strand, const volatile void *object, bool acquires) = 0;
  virtual void ends(Strand &strand) = 0;
  /// The running strand has changed in some other way.
  virtual void runs(Strand &strand) = 0;
  virtual void polled() = 0;
  /// The program has been compiled on the understanding that it cannot get here by this detour.
  virtual void mustStop() = 0;
};

/// Tasks and children, each inside the next. Zero for none.
using NestedStrands = std::array<StrandId, 8>;

inline constexpr std::size_t kMostRelays = 2;

struct Detour {
  /// Whether the strand's parent must be able to go on without it.
  [[nodiscard]] bool detaches(StrandId strand) const {
    return (held != 0 && (strand == held || std::ranges::count(withinHeld, strand) != 0)) ||
           (relays.front() != 0 && std::ranges::count(relays, strand) != 0);
  }

  bool isCopy = false;
  Observer *observer = nullptr;

  StrandId moved = 0;       ///< Runs on another worker.
  Dealing dealing{};        ///< Of that strand.
  unsigned distance = 1;    ///< From the member that had that strand to the one that gets it.
  bool isMovedLast = false; ///< The rest of its loop goes to the member that had it.
  StrandId held = 0;
  StrandId onlySibling = 0;   ///< If set, no other child of that parent starts during the hold.
  NestedStrands withinHeld{}; ///< Those that lead to the access.
  std::array<StrandId, kMostRelays> relays{}; ///< They pass word from the held strand on, and so wait for it.
  bool movesContinuation = false;
  bool isHeldAfterAccess = false;
  bool isHolding = false;
  /// The first side is on its way to its access. Its parent must not overtake it merely because it polls.
  bool isFirstUnderWay = false;

  std::uint64_t mostPolls = UINT64_MAX; ///< A strand that polls for longer is taken to be waiting.
  std::uint64_t patientUntil = 0;       ///< But none is before all have made this many polls.
  std::uint64_t stuckFrom = UINT64_MAX; ///< And after this many, all are.
  std::chrono::nanoseconds skippedTime{};
  std::uint64_t switches = 0; ///< Of fibers, so far.
};

extern constinit Detour detour;

} // namespace spawnsan::strands
