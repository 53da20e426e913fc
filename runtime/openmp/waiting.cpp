#include "runtime/openmp/waiting.h"

#include "runtime/abi/openmp_hooks.h"

namespace spawnsan::openmp {
namespace {

constexpr const char *kEndlessWait = "spin-waiting on something that only later code can do";

} // namespace

void poll(Member &member) {
  constexpr unsigned kPollsPerTurn = 1U << 19;
  if (++member.polls % kPollsPerTurn != 0 || !member.team.isInParallelCode()) return;
  if (member.polls == kPollsPerTurn) member.stalls = 0;
  member.team.stall(member, kEndlessWait);
}

} // namespace spawnsan::openmp

using namespace spawnsan::openmp;

SPAWNSAN_ENTRY void __spawnsan_kmpc_flush(const Ident *) noexcept { poll(currentMember()); }

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_taskyield(const Ident *, ThreadId, int) noexcept {
  poll(currentMember());
  return 0;
}

/// The passes put this before an atomic or volatile load.
void __spawnsan_openmp_poll() noexcept { poll(currentMember()); }

/// Before a loop that does nothing but wait. If its flag is a plain variable, that is a race like any other.
void __spawnsan_openmp_begin_wait(int isSynchronised) noexcept {
  Team &team = currentTeam();
  team.noteProgress();
  if (isSynchronised != 0 && team.isInParallelCode()) host::cannotModel("spin-waiting on a flag");
}

/// Before such a loop goes round again.
void __spawnsan_openmp_keep_waiting() noexcept {
  Member &member = currentMember();
  if (member.team.isInParallelCode()) member.team.stall(member, kEndlessWait);
}

/// At the top of a loop that may be waiting, though it does other things too.
void __spawnsan_openmp_may_wait() noexcept {
  if (currentTeam().isInParallelCode()) host::doubtOrder("a loop that may be spin-waiting on a flag");
}

/// At the top of a loop that others can end, or whose work they can take. A turn costs a switch of threads.
void __spawnsan_openmp_take_turns() noexcept {
  constexpr unsigned kRoundsPerTurn = 64;
  Member &member = currentMember();
  const unsigned round = member.rounds++;
  if (round != 0 && (round < kRoundsPerTurn || round % kRoundsPerTurn == 0)) member.team.makeWay(member);
}

/// The same for one that sleeps, which must not go on for ever once the others have stopped.
void __spawnsan_openmp_doze() noexcept {
  Member &member = currentMember();
  if (member.rounds++ == 0)
    member.stalls = 0;
  else if (member.team.isInParallelCode() && !member.team.makeWay(member))
    member.team.stall(member, kEndlessWait);
}

/// The same for one that only a race could let others end.
void __spawnsan_openmp_go_round() noexcept {
  constexpr unsigned kRoundsPerTurn = 1U << 20;
  Member &member = currentMember();
  if (++member.rounds % kRoundsPerTurn == 0) member.team.makeWay(member);
}

/// Before a loop whose iterations the passes could not find.
void __spawnsan_openmp_unchecked(const char *what) noexcept { host::cannotCheck(what); }

/// In place of a call into libomp that depends on its own teams.
void __spawnsan_openmp_unsupported(const char *what) noexcept { host::stop(what); }
