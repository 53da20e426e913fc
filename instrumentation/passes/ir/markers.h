// The calls that the frontend leaves in the program for the outliner. None survives to the object file.
//
//   void *r = region_begin();
//   try {
//     if (task_begin(r, 1)) {                  // a declaration stands between the two calls without the `if`
//       int guard [[cleanup(task_unwind)]] = 1;
//       x = (f(y), detach(1));                 // without a detach, all of it is the child's
//     }
//     task_end(1);
//     { void *guard [[cleanup(sync_at_return)]] = r; return x; }
//     sync(r);
//   } catch (...) { sync_in_handler(r); throw; }
#pragma once

#include "runtime/abi/trip_count.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace spawnsan {

enum class Marker : std::uint8_t {
  RegionBegin,
  Sync,
  SyncAtReturn,  ///< A cleanup; its variable holds the region, or null if no sync is due.
  SyncInHandler, ///< Lets a child's exception replace the continuation's.
  Synched,       ///< Cilk-5's SYNCHED.
  TaskBegin,     ///< May throw only so that it shows where the statement's exceptions go.
  LoopBegin,     ///< TaskBegin with a trip count and a grain size.
  LoopIndex,
  Detach,     ///< Follows the spawned call.
  DetachHere, ///< Precedes a spawned builtin, which may leave no call behind.
  TaskResult, ///< Names the object that the task initialises.
  TaskUnwind, ///< A cleanup that ends the task's own cleanups; its variable holds the task's number.
  TaskEnd,
  BlockBegin, ///< With BlockEnd, a cleanup: the lifetimes that Clang leaves unmarked around labels.
  BlockEnd,
  BlockLiteral, ///< Names a block's guard, then a compound literal that lasts as long.
  ElidedRead,   ///< With ElidedWrite, the halves of a copy that copy elision leaves out.
  ElidedWrite,
  InletBegin, ///< Brackets a Cilk-5 update; the argument tells a child's from the parent's.
  InletEnd,
  OpenMpPromise, ///< Brackets a directive that orders less than Clang's code for it.
  TripCount,     ///< The one real function: see runtime/support.
};

/// That marker's argument. The first of a pair has Begin. AnyDealing comes alone before a loop, and
/// AnyOrder at the start of a loop's body.
enum class OpenMpPromise : std::uint8_t { Begin, NoOrder, OnlyAcquires, OnlyReleases, AnyDealing, AnyOrder };

struct MarkerInfo {
  std::string_view name;
  /// The result, then the parameters: v void, b bool, i int, u unsigned 64-bit, p pointer.
  std::string_view signature;
  bool mayThrow = false;
};

inline constexpr std::array kMarkers{
    MarkerInfo{"spawnsan.region_begin", "p"},
    MarkerInfo{"spawnsan.sync", "vp", true},
    MarkerInfo{"spawnsan.sync_at_return", "vp", true},
    MarkerInfo{"spawnsan.sync_in_handler", "vp", true},
    MarkerInfo{"spawnsan.synched", "ip"},
    MarkerInfo{"spawnsan.task_begin", "bpi", true},
    MarkerInfo{"spawnsan.loop_begin", "bpiuu", true},
    MarkerInfo{"spawnsan.loop_index", "ui"},
    MarkerInfo{"spawnsan.detach", "vi"},
    MarkerInfo{"spawnsan.detach_here", "vi"},
    MarkerInfo{"spawnsan.task_result", "vip"},
    MarkerInfo{"spawnsan.task_unwind", "vp"},
    MarkerInfo{"spawnsan.task_end", "vi"},
    MarkerInfo{"spawnsan.block_begin", "vp"},
    MarkerInfo{"spawnsan.block_end", "vp"},
    MarkerInfo{"spawnsan.block_literal", "vpp"},
    MarkerInfo{"spawnsan.elided_read", "vpu"},
    MarkerInfo{"spawnsan.elided_write", "vpu"},
    MarkerInfo{"spawnsan.inlet_begin", "vi"},
    MarkerInfo{"spawnsan.inlet_end", "v"},
    MarkerInfo{"spawnsan.openmp_promise", "vi"},
    MarkerInfo{"__spawnsan_trip_count", "uuuiip"},
};

static_assert(std::is_same_v<decltype(__spawnsan_trip_count),
                             std::uint64_t(std::uint64_t, std::int64_t, int, int, const char *)>,
              "The last row must follow runtime/abi/trip_count.h");

constexpr const MarkerInfo &infoOf(Marker marker) { return kMarkers[static_cast<std::size_t>(marker)]; }

} // namespace spawnsan
