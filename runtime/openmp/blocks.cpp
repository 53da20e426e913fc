// The entry points of `single`, `master` and `masked`, and those that end a reduction.
#include "runtime/openmp/moved_piece.h"

#include <utility>

using namespace spawnsan;
using namespace spawnsan::openmp;

namespace {

/// Tells Clang's code to combine its private copies with the originals itself, without atomics.
constexpr int kCombineDirectly = 1;

int beginMasked(int filter) {
  Member &member = currentMember();
  if (std::cmp_not_equal(member.number, filter)) return 0;
  revealMember();
  ++member.openWork;
  return 1;
}

const char *combiningLockOf(const Member &member) {
  return &member.team.combiningLocks[member.reductions % member.team.combiningLocks.size()];
}

} // namespace

/// Members take turns from the last one down. Thread 0 has none in a larger team, since code for it alone is
/// the likeliest to race with the block.
SPAWNSAN_ENTRY int __spawnsan_kmpc_single(const Ident *, ThreadId) noexcept {
  Member &member = memberAtTeamConstruct();
  const unsigned size = member.team.size();
  const StrandId block = member.takeConstructId();
  unsigned runner = size - 1 - (member.singles++ % (size > 2 ? size - 1 : size));
  if (strands::director && size > 1)
    runner = (runner + strands::director->redeal({member.team.id(), block, 1, size, false}).rotation) % size;
  if (isRedealt(member.team, block)) {
    if (member.number == runner) leaveToNeighbour(block);
    runner = member.team.neighbourOf(runner + strands::detour.distance - 1).number;
  }
  if (member.number != runner) return 0;
  awaitMovedPiece(block);
  member.beginWork({.id = block, .shape = block});
  member.beginPieces(0, 1);
  return 1;
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_master(const Ident *, ThreadId) noexcept { return beginMasked(0); }
SPAWNSAN_ENTRY int __spawnsan_kmpc_masked(const Ident *, ThreadId, int filter) noexcept {
  return beginMasked(filter);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_single(const Ident *, ThreadId) noexcept {
  currentMember().endWork();
}
SPAWNSAN_ENTRY void __spawnsan_kmpc_end_master(const Ident *, ThreadId) noexcept {
  --currentMember().openWork;
}
SPAWNSAN_ENTRY void __spawnsan_kmpc_end_masked(const Ident *, ThreadId) noexcept {
  --currentMember().openWork;
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_copyprivate(const Ident *, ThreadId, std::size_t, void *variables,
                                                void (*copy)(void *to, void *from), int ranBlock) noexcept {
  Member &member = currentMember();
  if (ranBlock != 0) member.team.copyprivateSource = variables;
  member.team.barrier(member);
  if (ranBlock == 0) copy(variables, member.team.copyprivateSource);
  member.team.barrier(member);
}

// The other parameters of these describe the private copies.

SPAWNSAN_ENTRY int __spawnsan_kmpc_reduce_nowait(const Ident *, ...) noexcept {
  ++currentMember().reductions;
  if (currentTeam().isParallel()) host::locked(combiningLockOf(currentMember()), strands::LockKind::Rule);
  return kCombineDirectly;
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_reduce(const Ident *place, ...) {
  return __spawnsan_kmpc_reduce_nowait(place);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_reduce_nowait(const Ident *, ...) noexcept {
  if (currentTeam().isParallel())
    host::unlocked(combiningLockOf(currentMember()), strands::LockKind::Rule, /*isTiedToThread=*/false);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_reduce(const Ident *place, ...) noexcept {
  __spawnsan_kmpc_end_reduce_nowait(place);
  if (!currentTeam().isLeague() && currentTeam().isParallel()) currentTeam().barrier(currentMember());
}
