// What this runtime provides in place of libomp. The passes rename the calls to these functions, so that the
// runtime can tell checked code from prebuilt code, and the optimiser assumes nothing about them.
#pragma once

#include <cstdint>
#include <string_view>

namespace spawnsan::openmp {

/// `__kmpc_barrier` becomes `__spawnsan_kmpc_barrier`, and `omp_in_final` `__spawnsan_omp_in_final`.
inline constexpr std::string_view kEntryPoints =
#define INTERNAL(name, construct) #name " "
#define ROUTINE(name) #name " "
#define CHECKED_ONLY(name) #name " "
#include "runtime/abi/openmp_entries.def"
    ;

// What the passes add to a loop's schedule.
/// No static loop comes between this one and the next barrier.
inline constexpr std::int32_t kLastOfSeriesFlag = 1 << 20;
/// Though static, it need not be dealt as any other loop is, as a simd loop need not.
inline constexpr std::int32_t kAnyDealingFlag = 1 << 21;
/// In its file, a piece may come to follow another than its counterpart, as through `ordered`.
inline constexpr std::int32_t kCrossesPiecesFlag = 1 << 22;
/// A region shares out each of its chunks, though two iterations of one could have gone to two teams.
inline constexpr std::int32_t kPassesChunksOnFlag = 1 << 23;
/// That region may take a lock, which excludes only the threads of one team.
inline constexpr std::int32_t kTakesLocksFlag = 1 << 24;
/// As under `order(concurrent)`, not even a chunk's iterations run in order.
inline constexpr std::int32_t kAnyOrderFlag = 1 << 25;

// What the passes add to the flags of `__kmpc_omp_task_alloc`.
/// Its creator will wait for its children before it ends.
inline constexpr std::int32_t kAwaitedFlag = 1 << 30;
/// It will be joined before its creator releases a lock.
inline constexpr std::int32_t kSharesLocksFlag = 1 << 29;
/// Its body may wait for something other than its own children.
inline constexpr std::int32_t kMayWaitFlag = 1 << 28;
/// No access to its descriptor, its private variables or its shared pointers is checked.
inline constexpr std::int32_t kUncheckedDataFlag = 1 << 27;
/// It is awaited, and its file has no spawn whose sync could come between the task and the wait.
inline constexpr std::int32_t kStrictFlag = 1 << 26;
/// It is a taskloop, and its creator does nothing before it waits for the loop's tasks.
inline constexpr std::int32_t kJoinedAtOnceFlag = 1 << 25;

} // namespace spawnsan::openmp
