// The entry points of `for`, `sections`, `distribute` and `ordered`.
#include "runtime/abi/openmp.h"
#include "runtime/abi/openmp_hooks.h"
#include "runtime/openmp/moved_piece.h"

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
  const auto algorithm = static_cast<Code>(code & ~(static_cast<std::int32_t>(Code::ModifierMask) |
                                                    kLastOfSeriesFlag | kAnyDealingFlag | kCrossesPiecesFlag |
                                                    kPassesChunksOnFlag | kTakesLocksFlag | kAnyOrderFlag));
  // The codes of `distribute` have the bit of `ordered` too.
  const bool isOrdered = (code & static_cast<std::int32_t>(Code::ModifierOrdered)) != 0 &&
                         algorithm < Code::BaseDistributeChunked;
  const unsigned members = member.team.size();
  std::uint64_t chunk = std::max<std::int64_t>(givenChunk, 1);
  std::uint64_t series = 0;
  bool keepsChunksWhole =
      chunk > 1 && (algorithm == Code::BaseStaticChunked || algorithm == Code::BaseDynamicChunked ||
                    algorithm == Code::BaseDistributeChunked);
  switch (algorithm) {
  case Code::BaseStatic:
  case Code::BaseDistribute:
    chunk = 0;
    [[fallthrough]];
  case Code::BaseStaticChunked:
  case Code::BaseDistributeChunked:
    if (!isSections && (code & kAnyDealingFlag) == 0) series = strands::mix(iterations, chunk);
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
    if (isOrdered && !keepsChunksWhole) chunk *= (iterations / members / chunk) + 1;
  }
  const bool isFollowed = series != 0 && (code & kLastOfSeriesFlag) == 0;
  // In a series, a chunk is the counterpart of another.
  if ((code & kAnyOrderFlag) != 0 && !isFollowed && !member.team.series.contains(series))
    keepsChunksWhole = false;
  const StrandId id = member.takeConstructId();
  unsigned seat = member.number;
  if (strands::director && members > 1 && !isOrdered && algorithm < Code::BaseDistributeChunked) {
    const bool isStatic =
        !isSections && (algorithm == Code::BaseStatic || algorithm == Code::BaseStaticChunked ||
                        algorithm == Code::BaseStaticBalancedChunked || chunk == 0);
    const strands::Redealing other = strands::director->redeal(
        {member.team.id(), series != 0 ? series : id, iterations, members, isStatic});
    seat = (seat + other.rotation) % members;
    if (other.chunk != 0 && !keepsChunksWhole) chunk = other.chunk;
  }
  Loop &loop = member.loop;
  loop = {.share = {LoopShare(iterations, chunk, members, seat), iterations},
          .work = {id, series, series != 0 ? series : id, isFollowed, (code & kCrossesPiecesFlag) != 0,
                   member.team.isAlone() ? iterations : 0},
          .lastPiece = iterations - 1 - (keepsChunksWhole ? (iterations - 1) % chunk : 0),
          .next = {},
          .keepsChunksWhole = keepsChunksWhole,
          .isOrdered = isOrdered && members > 1,
          .passesChunksOn = (code & kPassesChunksOnFlag) != 0 && !keepsChunksWhole && members > 1,
          .takesLocks = (code & kTakesLocksFlag) != 0};
  if (isRedealt(member.team, loop.work.shape)) {
    const Dealing &moved = strands::detour.dealing;
    const Chunk piece{moved.number,
                      std::min(keepsChunksWhole ? chunk : moved.count, iterations - moved.number)};
    if (member.number == moved.member) loop.share.lose(piece);
    if (&member == &member.team.neighbourOf(moved.member + strands::detour.distance - 1))
      loop.share.gain(piece);
    if (strands::detour.isMovedLast)
      loop.share.cutAfter(piece, /*getsRest=*/member.number == moved.member, keepsChunksWhole ? chunk : 0);
  }
  if (loop.isOrdered) {
    if (++member.orderedLoops > member.team.orderedLoops.size()) member.team.orderedLoops.emplace_back();
    strands::events().allowOvertaking();
  }
  member.beginWork(loop.work);
}

/// Empty after the last.
Chunk takeChunk(Member &member) {
  Loop &loop = member.loop;
  endPieceOf(member);
  Chunk chunk = std::exchange(loop.rest, {});
  if (chunk.count == 0)
    chunk = loop.share.take([&](Chunk lost) { leaveToNeighbour(loop.work.id + lost.first); });
  // Only several threads that share no lock keep a chunk's iterations as far apart as two teams would.
  if (loop.passesChunksOn && chunk.count > 1 && (loop.takesLocks || !loop.hasMadeTeam))
    loop.rest = {chunk.first + 1, std::exchange(chunk.count, 1) - 1};
  loop.hasPassedSeveral = loop.passesChunksOn && chunk.count > 1;
  if (chunk.count == 0) return chunk;
  awaitMovedPiece(loop.work.id + chunk.first);
  member.beginPieces(chunk.first, loop.keepsChunksWhole ? 1 : chunk.count);
  return chunk;
}

/// Gives one chunk, with a stride that leads past the end. The passes make the caller come back for the next.
template <class Index, class Step>
void beginStaticLoop(const Ident &place, std::int32_t code, std::int32_t &isLast, Index &lower, Index &upper,
                     Step &stride, Step chunkSize) {
  Member &member = currentMember();
  Loop &loop = member.loop;
  Chunk chunk = std::exchange(loop.next, {});
  if (chunk.count == 0) {
    beginLoop(memberAtTeamConstruct(), code, countOf(lower, upper), chunkSize,
              (place.flags & Ident::kSections) != 0);
    loop.base = lower;
    chunk = takeChunk(member);
  }
  isLast = loop.share.isLast(chunk) ? 1 : 0;
  stride = static_cast<Step>(loop.share.iterations() - chunk.first);
  lower = chunk.count != 0 ? loop.base + chunk.first : upper + 1;
  if (chunk.count != 0) upper = lower + chunk.count - 1;
}

template <class Index> void beginDispatch(std::int32_t code, Index lower, Index upper, std::int64_t chunk) {
  Member &member = memberAtTeamConstruct();
  beginLoop(member, code, countOf(lower, upper), chunk, /*isSections=*/false);
  member.loop.base = lower;
  member.loop.isDispatched = true;
}

template <class Index, class Step>
int dispatch(std::int32_t &isLast, Index &lower, Index &upper, Step &stride) {
  Member &member = currentMember();
  Loop &loop = member.loop;
  const Chunk chunk = takeChunk(member);
  if (chunk.count == 0) {
    loop.isOrdered = false;
    member.endWork();
    return 0;
  }
  isLast = loop.share.isLast(chunk) ? 1 : 0;
  loop.iteration = chunk.first;
  lower = static_cast<Index>(loop.base + chunk.first);
  upper = static_cast<Index>(lower + chunk.count - 1);
  stride = 1;
  return 1;
}

OrderedLoop &awaitTurn(Member &member) {
  OrderedLoop &loop = member.team.orderedLoops[member.orderedLoops - 1];
  strands::waitUntil({.key = &loop, .what = "its turn in an OpenMP ordered loop"},
                     [&] { return loop.turn >= member.loop.iteration; });
  return loop;
}

/// An iteration that has no ordered region passes its turn on here.
void endOrderedIteration() {
  Member &member = currentMember();
  if (!member.loop.isOrdered) return;
  OrderedLoop &loop = awaitTurn(member);
  loop.turn = std::max(loop.turn, ++member.loop.iteration);
  strands::wake(&loop);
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
  if (Share *share = currentTask().share) share->endIteration();
}

int __spawnsan_openmp_merge_iterations() noexcept {
  Share *share = currentTask().share;
  return !share || share->mergePieces() ? 1 : 0;
}

std::uint64_t __spawnsan_openmp_chunk_start() noexcept {
  const Share *share = currentTask().share;
  return share ? share->firstIteration() : 0;
}

std::uint64_t __spawnsan_openmp_lone_loop_size() noexcept {
  const Share *share = currentTask().share;
  return share ? share->loneSize() : 0;
}

int __spawnsan_openmp_has_more() noexcept {
  Member &member = currentMember();
  if (member.loop.isLeft) return 0;
  member.loop.next = takeChunk(member);
  return member.loop.next.count != 0 ? 1 : 0;
}

void __spawnsan_openmp_unchecked(const char *what) noexcept { host::cannotCheck(what); }

int __spawnsan_openmp_needs_lanes() noexcept {
  const Member &member = currentMember();
  return !member.team.isParallel() || member.loop.keepsChunksWhole ? 1 : 0;
}

/// It goes wherever the last iteration does.
void __spawnsan_openmp_results_begin() noexcept {
  Member &member = currentMember();
  Work work = member.loop.work;
  work.id = strands::mix(work.id, 0);
  member.beginWork(work);
  member.beginPieces(member.loop.lastPiece, 1);
}

void __spawnsan_openmp_results_end() noexcept { currentMember().endWork(); }

SPAWNSAN_ENTRY void __spawnsan_kmpc_ordered(const Ident *, ThreadId) noexcept {
  Member &member = currentMember();
  if (!member.loop.isOrdered) return;
  strands::acquire(awaitTurn(member).earlierTurns);
}

/// Later turns follow the iteration up to here, but not the rest of it.
SPAWNSAN_ENTRY void __spawnsan_kmpc_end_ordered(const Ident *, ThreadId) noexcept {
  Member &member = currentMember();
  if (!member.loop.isOrdered) return;
  OrderedLoop &loop = member.team.orderedLoops[member.orderedLoops - 1];
  strands::release(loop.earlierTurns);
  ++loop.turn;
  strands::wake(&loop);
}
