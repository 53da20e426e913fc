// libgomp's entry points for regions, loops and locks, for code that GCC built.
#include "runtime/openmp/entry_points.h"
#include "runtime/openmp/prebuilt.h"
#include "runtime/openmp/team.h"

#include <llvm/Frontend/OpenMP/OMPConstants.h>

using namespace spawnsan::openmp;

namespace {

using Code = llvm::omp::OMPScheduleType;
using Body = void (*)(void *);
using Unsigned = unsigned long long;

struct Range {
  template <class Index>
  Range(bool ascends, Index from, Index to, Index by) : loop{Unsigned(from), Unsigned(to), Unsigned(by)} {
    if (ascends ? from >= to : from <= to) return;
    count =
        ((ascends ? loop.end - loop.start : loop.start - loop.end) - 1) / (ascends ? loop.step : -loop.step) +
        1;
  }

  GccLoop loop;
  std::int64_t count = 0;
};

void beginLoop(Code code, const Range &range, std::int64_t chunk) {
  const bool isOrdered = (code & Code::ModifierOrdered) != Code::None;
  if (chunk == 0 && code == Code::OrderedStaticChunked) code = Code::OrderedStatic;
  if (chunk == 0 && code == Code::UnorderedStaticChunked) code = Code::UnorderedStatic;
  __spawnsan_kmpc_dispatch_init_8(nullptr, 0, static_cast<std::int32_t>(code), 0, range.count - 1, 1, chunk);
  GccLoop &loop = currentMember().gccLoop = range.loop;
  loop.isOrdered = isOrdered;
}

/// An ordered loop gets one iteration at a time, since its code does not say where one ends.
template <class Index> bool takeChunk(Index *from, Index *to) {
  Member &member = currentMember();
  GccLoop &loop = member.gccLoop;
  if (std::exchange(loop.isInIteration, false)) __spawnsan_kmpc_dispatch_fini_8(nullptr, 0);
  if (loop.rest.count == 0) {
    std::int32_t isLast = 0;
    std::int64_t lower = 0;
    std::int64_t upper = 0;
    std::int64_t stride = 0;
    if (__spawnsan_kmpc_dispatch_next_8(nullptr, 0, &isLast, &lower, &upper, &stride) == 0) return false;
    loop.rest = {static_cast<std::uint64_t>(lower), static_cast<std::uint64_t>(upper - lower + 1)};
  }
  const Chunk taken{loop.rest.first, loop.isOrdered ? 1 : loop.rest.count};
  loop.rest = {taken.first + taken.count, loop.rest.count - taken.count};
  loop.isInIteration = loop.isOrdered;
  const std::uint64_t first = loop.start + (taken.first * loop.step);
  const std::uint64_t end = loop.start + (loop.rest.first * loop.step);
  *from = static_cast<Index>(first);
  *to = static_cast<Index>(end);
  return true;
}

void fork(unsigned threads, const std::function<void()> &body) {
  const auto call = +[](const ThreadId *, const ThreadId *, const std::function<void()> *own) { (*own)(); };
  __spawnsan_kmpc_push_num_threads(nullptr, 0, static_cast<int>(threads));
  __spawnsan_kmpc_fork_call(nullptr, 1, reinterpret_cast<Microtask>(call), &body);
}

void forkLoop(Body body, void *data, unsigned threads, Code code, const Range &range, long chunk) {
  fork(threads, [&] {
    beginLoop(code, range, chunk);
    body(data);
  });
}

Range sections(unsigned count) { return {true, 1L, count + 1L, 1L}; }

/// Like any name of a critical section, each has room for a Lock.
constinit void *unnamedCritical = nullptr;
constinit void *atomicSection = nullptr;

void enter(void **name) { __spawnsan_kmpc_critical(nullptr, 0, reinterpret_cast<Lock *>(name)); }
void leave(void **name) { __spawnsan_kmpc_end_critical(nullptr, 0, reinterpret_cast<Lock *>(name)); }

/// GCC's code does not say where a `single` block ends, so it cannot be a piece.
bool runsSingle() {
  if (currentTeam().isParallel()) revealMember();
  return currentMember().number == 0;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define NOTE(construct) notePrebuilt(PrebuiltConstruct::construct, __builtin_return_address(0))

// A loop with `schedule(runtime)` has no parameter for a chunk size.
#define SIZED(parameter) parameter,
#define UNSIZED(parameter)
#define CHUNK_SIZED chunk
#define CHUNK_UNSIZED 0

#define LOOP(name, code, sizing)                                                                             \
  SPAWNSAN_ENTRY bool GOMP_loop_##name##_start(long start, long end, long step,                              \
                                               sizing(long chunk) long *from, long *to) noexcept {           \
    NOTE(Worksharing);                                                                                       \
    beginLoop(Code::code, {step > 0, start, end, step}, CHUNK_##sizing);                                     \
    return takeChunk(from, to);                                                                              \
  }                                                                                                          \
  SPAWNSAN_ENTRY bool GOMP_loop_ull_##name##_start(bool ascends, Unsigned start, Unsigned end,               \
                                                   Unsigned step, sizing(long chunk) Unsigned *from,         \
                                                   Unsigned *to) noexcept {                                  \
    NOTE(Worksharing);                                                                                       \
    beginLoop(Code::code, {ascends, start, end, step}, CHUNK_##sizing);                                      \
    return takeChunk(from, to);                                                                              \
  }                                                                                                          \
  SPAWNSAN_ENTRY bool GOMP_loop_##name##_next(long *from, long *to) noexcept { return takeChunk(from, to); } \
  SPAWNSAN_ENTRY bool GOMP_loop_ull_##name##_next(Unsigned *from, Unsigned *to) noexcept {                   \
    return takeChunk(from, to);                                                                              \
  }

#define COMBINED_LOOP(name, code, sizing)                                                                    \
  LOOP(name, code, sizing)                                                                                   \
  SPAWNSAN_ENTRY void GOMP_parallel_loop_##name(Body body, void *data, unsigned threads, long start,         \
                                                long end, long step, sizing(long chunk) unsigned) noexcept { \
    NOTE(Region);                                                                                            \
    forkLoop(body, data, threads, Code::code, {step > 0, start, end, step}, CHUNK_##sizing);                 \
  }

COMBINED_LOOP(dynamic, UnorderedDynamicChunked, SIZED)
COMBINED_LOOP(nonmonotonic_dynamic, UnorderedDynamicChunked, SIZED)
COMBINED_LOOP(guided, UnorderedGuidedChunked, SIZED)
COMBINED_LOOP(nonmonotonic_guided, UnorderedGuidedChunked, SIZED)
COMBINED_LOOP(runtime, UnorderedRuntime, UNSIZED)
COMBINED_LOOP(nonmonotonic_runtime, UnorderedRuntime, UNSIZED)
COMBINED_LOOP(maybe_nonmonotonic_runtime, UnorderedRuntime, UNSIZED)
LOOP(static, UnorderedStaticChunked, SIZED)
LOOP(ordered_static, OrderedStaticChunked, SIZED)
LOOP(ordered_dynamic, OrderedDynamicChunked, SIZED)
LOOP(ordered_guided, OrderedGuidedChunked, SIZED)
LOOP(ordered_runtime, OrderedRuntime, UNSIZED)

SPAWNSAN_ENTRY void GOMP_parallel(Body body, void *data, unsigned threads, unsigned /*flags*/) noexcept {
  NOTE(Region);
  fork(threads, [&] { body(data); });
}

/// GCC emits it for `schedule(auto)`, with a body that works out its own share.
SPAWNSAN_ENTRY void GOMP_parallel_loop_static(Body body, void *data, unsigned threads, ...) noexcept {
  NOTE(Region);
  fork(threads, [&] { body(data); });
}

SPAWNSAN_ENTRY void GOMP_teams_reg(Body body, void *data, int teams, int threadLimit, unsigned) noexcept {
  NOTE(Region);
  const auto call = +[](const ThreadId *, const ThreadId *, Body own, void *argument) { own(argument); };
  __spawnsan_kmpc_push_num_teams(nullptr, 0, teams, threadLimit);
  __spawnsan_kmpc_fork_teams(nullptr, 2, reinterpret_cast<Microtask>(call), body, data);
}

SPAWNSAN_ENTRY void GOMP_barrier() noexcept {
  NOTE(Worksharing);
  __spawnsan_kmpc_barrier(nullptr, 0);
}

SPAWNSAN_ENTRY void GOMP_loop_end() noexcept { __spawnsan_kmpc_barrier(nullptr, 0); }
SPAWNSAN_ENTRY void GOMP_loop_end_nowait() {}
SPAWNSAN_ENTRY void GOMP_ordered_start() noexcept { __spawnsan_kmpc_ordered(nullptr, 0); }
SPAWNSAN_ENTRY void GOMP_ordered_end() noexcept { __spawnsan_kmpc_end_ordered(nullptr, 0); }

/// Zero after the last.
SPAWNSAN_ENTRY unsigned GOMP_sections_next() noexcept {
  long section = 0;
  long end = 0;
  return takeChunk(&section, &end) ? section : 0;
}

SPAWNSAN_ENTRY unsigned GOMP_sections_start(unsigned count) noexcept {
  NOTE(Worksharing);
  beginLoop(Code::UnorderedDynamicChunked, sections(count), 1);
  return GOMP_sections_next();
}

SPAWNSAN_ENTRY void GOMP_parallel_sections(Body body, void *data, unsigned threads, unsigned count,
                                           unsigned) noexcept {
  NOTE(Region);
  forkLoop(body, data, threads, Code::UnorderedDynamicChunked, sections(count), 1);
}

SPAWNSAN_ENTRY void GOMP_sections_end() noexcept { GOMP_loop_end(); }
SPAWNSAN_ENTRY void GOMP_sections_end_nowait() {}

SPAWNSAN_ENTRY bool GOMP_single_start() noexcept { return runsSingle(); }

/// Null for the member that runs the block.
SPAWNSAN_ENTRY void *GOMP_single_copy_start() noexcept {
  if (runsSingle()) return nullptr;
  __spawnsan_kmpc_barrier(nullptr, 0);
  return currentTeam().copyprivateSource;
}

SPAWNSAN_ENTRY void GOMP_single_copy_end(void *values) noexcept {
  currentTeam().copyprivateSource = values;
  __spawnsan_kmpc_barrier(nullptr, 0);
}

SPAWNSAN_ENTRY void GOMP_critical_start() noexcept { enter(&unnamedCritical); }
SPAWNSAN_ENTRY void GOMP_critical_end() noexcept { leave(&unnamedCritical); }
SPAWNSAN_ENTRY void GOMP_critical_name_start(void **name) noexcept { enter(name); }
SPAWNSAN_ENTRY void GOMP_critical_name_end(void **name) noexcept { leave(name); }
SPAWNSAN_ENTRY void GOMP_atomic_start() noexcept { enter(&atomicSection); }
SPAWNSAN_ENTRY void GOMP_atomic_end() noexcept { leave(&atomicSection); }

SPAWNSAN_ENTRY bool GOMP_cancellation_point(int /*construct*/) noexcept { return false; }
SPAWNSAN_ENTRY bool GOMP_cancel(int /*construct*/, bool isMeant) noexcept {
  if (isMeant && environment().allowsCancellation)
    host::cannotRun("OpenMP cancellation in code that GCC built");
  return false;
}

SPAWNSAN_ENTRY bool GOMP_barrier_cancel() noexcept {
  __spawnsan_kmpc_barrier(nullptr, 0);
  return false;
}
SPAWNSAN_ENTRY bool GOMP_loop_end_cancel() noexcept { return GOMP_barrier_cancel(); }
SPAWNSAN_ENTRY bool GOMP_sections_end_cancel() noexcept { return GOMP_barrier_cancel(); }
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
