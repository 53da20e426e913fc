// The entry points of `cancel` and `cancellation point`. They do nothing unless OMP_CANCELLATION is set.
#include "runtime/openmp/team.h"
#include "runtime/strands/polling.h"

using namespace spawnsan::openmp;

namespace {

enum class Construct : std::int32_t { Parallel = 1, Loop, Sections, Taskgroup };

/// Others could have passed their points before the cancellation, and what they then do may race with it. So
/// they go on for a while.
constexpr unsigned kPointsToPass = 1 << 12;

Cancellation *cancellationOf(Construct construct) {
  if (!environment().allowsCancellation) return nullptr;
  if (construct == Construct::Taskgroup) return currentTask().group;
  return construct == Construct::Parallel ? &currentTeam().cancellation : &currentTeam().workCancellation;
}

int leave(Construct construct) {
  if (construct != Construct::Loop && construct != Construct::Sections) return 1;
  Member &member = currentMember();
  member.loop.isLeft = true;
  // Clang's code makes no other call as it leaves such a loop.
  if (member.loop.isDispatched) member.endWork();
  return 1;
}

} // namespace

SPAWNSAN_ENTRY int __spawnsan_kmpc_cancel(const Ident *, ThreadId, Construct construct) noexcept {
  Cancellation *cancellation = cancellationOf(construct);
  if (!cancellation) return 0;
  if (!std::exchange(cancellation->isActive, true)) cancellation->pointsPassed = 0;
  return leave(construct);
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_cancellationpoint(const Ident *, ThreadId, Construct construct) noexcept {
  Cancellation *cancellation = cancellationOf(construct);
  if (!cancellation) return 0;
  if (cancellation->isActive && cancellation->pointsPassed >= kPointsToPass) return leave(construct);
  // The one that will cancel may not have had its turn.
  if (++cancellation->pointsPassed % kPointsToPass == 0 && spawnsan::strands::isScheduled())
    spawnsan::strands::pause();
  return 0;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_cancellation() noexcept {
  return environment().allowsCancellation ? 1 : 0;
}
