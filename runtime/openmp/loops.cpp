// The entry points of `for`, `sections`, `distribute` and `ordered`.
#include "runtime/abi/openmp_hooks.h"
#include "runtime/openmp/team.h"

#include <llvm/Frontend/OpenMP/OMPConstants.h>

using namespace spawnsan;
using namespace spawnsan::openmp;

namespace {

using Code = llvm::omp::OMPScheduleType;

/// Clang normalises every loop to a step of one.
template <class Index> std::uint64_t countOf(Index lower, Index upper) {
  return upper < lower ? 0 : static_cast<std::uint64_t>(upper) - static_cast<std::uint64_t>(lower) + 1;
}

void beginLoop(Member &member, std::int32_t code, std::uint64_t iterations, std::int64_t givenChunk,
               bool isSections) {
  const auto algorithm = static_cast<Code>(code & ~static_cast<std::int32_t>(Code::ModifierMask));
  // The codes of `distribute` have the bit of `ordered` too.
  const bool isOrdered = (code & static_cast<std::int32_t>(Code::ModifierOrdered)) != 0 &&
                         algorithm < Code::BaseDistributeChunked;
  const unsigned members = member.team.size();
  std::uint64_t chunk = std::max<std::int64_t>(givenChunk, 1);
  Lane lane;
  switch (algorithm) {
  case Code::BaseStatic:
  case Code::BaseDistribute:
    chunk = 0;
    [[fallthrough]];
  case Code::BaseStaticChunked:
  case Code::BaseDistributeChunked:
    if (!isSections) lane = {iterations, chunk};
    break;
  case Code::BaseStaticBalancedChunked: // One chunk for each member, a multiple of the given size.
    chunk *= (iterations / members / chunk) + 1;
    break;
  case Code::BaseRuntime:
  case Code::BaseRuntimeSimd: {
    const Schedule schedule = member.task.settings.schedule;
    chunk = std::max(schedule.chunk, schedule.kind == Schedule::Static ? 0 : 1);
    break;
  }
  default:
    // Any dealing is allowed, and with this one no member has to wait for its turn.
    if (isOrdered) chunk *= (iterations / members / chunk) + 1;
  }
  member.loop = {LoopShare(iterations, chunk, members, member.number), 0, 0, isOrdered && members > 1};
  if (member.loop.isOrdered && ++member.orderedLoops > member.team.turns.size())
    member.team.turns.push_back(0);
  member.beginWork({lane, /*isLoop=*/!isSections, isOrdered});
}

/// The caller steps through its chunks by itself, and cuts the last one short.
template <class Index, class Step>
void beginStaticLoop(const Ident &place, std::int32_t code, std::int32_t &isLast, Index &lower, Index &upper,
                     Step &stride, Step chunk) {
  Member &member = memberAtTeamConstruct();
  const std::uint64_t iterations = countOf(lower, upper);
  beginLoop(member, code, iterations, chunk, (place.flags & Ident::kSections) != 0);
  LoopShare &share = member.loop.share;
  isLast = share.hasLast() ? 1 : 0;
  stride = static_cast<Step>(share.stride());
  const Chunk first = share.take();
  lower = first.count != 0 ? lower + first.first : upper + 1;
  if (first.count != 0) upper = lower + first.count - 1;
}

template <class Index> void beginDispatch(std::int32_t code, Index lower, Index upper, std::int64_t chunk) {
  Member &member = memberAtTeamConstruct();
  beginLoop(member, code, countOf(lower, upper), chunk, /*isSections=*/false);
  member.loop.base = lower;
}

template <class Index, class Step>
int dispatch(std::int32_t &isLast, Index &lower, Index &upper, Step &stride) {
  Member &member = currentMember();
  Loop &loop = member.loop;
  const bool hadLast = loop.share.hasLast();
  const Chunk chunk = loop.share.take();
  if (chunk.count == 0) {
    loop.isOrdered = false;
    member.endWork();
    return 0;
  }
  isLast = hadLast && !loop.share.hasLast() ? 1 : 0;
  loop.iteration = chunk.first;
  lower = static_cast<Index>(loop.base + chunk.first);
  upper = static_cast<Index>(lower + chunk.count - 1);
  stride = 1;
  return 1;
}

std::uint64_t &awaitTurn(Member &member) {
  std::uint64_t &turn = member.team.turns[member.orderedLoops - 1];
  member.team.waitUntil(member, "an OpenMP ordered region whose turn never comes",
                        [&] { return turn >= member.loop.iteration; });
  return turn;
}

/// An iteration that has no ordered region passes its turn on here.
void endOrderedIteration() {
  Member &member = currentMember();
  if (!member.loop.isOrdered) return;
  std::uint64_t &turn = awaitTurn(member);
  turn = std::max(turn, ++member.loop.iteration);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define LOOP_ENTRIES(suffix, Index, Step)                                                                    \
  SPAWNSAN_ENTRY void __spawnsan_kmpc_for_static_init_##suffix(                                              \
      const Ident *place, ThreadId, std::int32_t code, std::int32_t *isLast, Index *lower, Index *upper,     \
      Step *stride, Step, Step chunk) noexcept {                                                             \
    beginStaticLoop(*place, code, *isLast, *lower, *upper, *stride, chunk);                                  \
  }                                                                                                          \
  SPAWNSAN_ENTRY void __spawnsan_kmpc_dispatch_init_##suffix(                                                \
      const Ident *, ThreadId, std::int32_t code, Index lower, Index upper, Step, Step chunk) noexcept {     \
    beginDispatch(code, lower, upper, chunk);                                                                \
  }                                                                                                          \
  SPAWNSAN_ENTRY int __spawnsan_kmpc_dispatch_next_##suffix(                                                 \
      const Ident *, ThreadId, std::int32_t *isLast, Index *lower, Index *upper, Step *stride) noexcept {    \
    return dispatch(*isLast, *lower, *upper, *stride);                                                       \
  }                                                                                                          \
  SPAWNSAN_ENTRY void __spawnsan_kmpc_dispatch_fini_##suffix(const Ident *, ThreadId) noexcept {             \
    endOrderedIteration();                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

LOOP_ENTRIES(4, std::int32_t, std::int32_t)
LOOP_ENTRIES(4u, std::uint32_t, std::int32_t)
LOOP_ENTRIES(8, std::int64_t, std::int64_t)
LOOP_ENTRIES(8u, std::uint64_t, std::int64_t)

SPAWNSAN_ENTRY void __spawnsan_kmpc_for_static_fini(const Ident *, ThreadId) noexcept {
  currentMember().endWork();
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_dispatch_deinit(const Ident *, ThreadId) {}

/// The passes put this where a loop's index is advanced.
void __spawnsan_openmp_iteration() noexcept {
  Member &member = currentMember();
  member.polls = member.rounds = 0;
  member.team.events().endIteration();
}

/// Before a loop that is shared by threads and by vector lanes. Only the first are modelled.
void __spawnsan_openmp_shared_simd() noexcept {
  if (currentTeam().size() == 1) host::cannotCheck("a combined OpenMP simd loop in a team of one");
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_ordered(const Ident *, ThreadId) noexcept {
  Member &member = currentMember();
  if (!member.loop.isOrdered) return;
  awaitTurn(member);
  member.team.events().beginOrdered();
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_ordered(const Ident *, ThreadId) noexcept {
  Member &member = currentMember();
  if (!member.loop.isOrdered) return;
  member.team.events().endOrdered();
  ++member.team.turns[member.orderedLoops - 1];
}
