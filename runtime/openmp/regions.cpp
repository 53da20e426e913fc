// The entry points of `parallel`, `teams` and `barrier`.
#include "runtime/abi/openmp_hooks.h"
#include "runtime/openmp/team.h"

#include <cstdarg>
#include <utility>

using namespace spawnsan;
using namespace spawnsan::openmp;

namespace {

/// What the clauses of the construct that is about to start ask for, or zero.
constinit thread_local int requestedThreads = 0;
constinit thread_local int requestedTeams = 0;
constinit thread_local int requestedLimit = 0;
constinit thread_local Team::Kind requestedKind = Team::Kind::Threads;

/// The calling convention lets a function ignore arguments past its own.
template <std::size_t... kIndex>
void callWith(Microtask microtask, const std::vector<void *> &captures, std::index_sequence<kIndex...>) {
  static constexpr ThreadId kThread = 0;
  microtask(&kThread, &kThread, captures[kIndex]...);
}

void fork(Team &team, int count, Microtask microtask, va_list arguments) {
  constexpr int kFew = 16;
  constexpr int kMost = 512;
  if (count > kMost) host::cannotRun("an OpenMP region that captures more than 512 variables");
  std::vector<void *> captures(count <= kFew ? kFew : kMost);
  std::generate_n(captures.begin(), count, [&] { return va_arg(arguments, void *); });
  team.run([&] {
    if (count <= kFew)
      callWith(microtask, captures, std::make_index_sequence<kFew>());
    else
      callWith(microtask, captures, std::make_index_sequence<kMost>());
  });
}

unsigned noteIfAlone(unsigned size) {
  if (size == 1) host::note("nothing was parallel in an OpenMP region that was given one thread");
  return size;
}

unsigned sizeOfNextTeam(const Task &creator) {
  const Settings &settings = creator.settings;
  const int requested = std::exchange(requestedThreads, 0);
  if (!host::isFollowed() || creator.member.team.activeLevel() >= settings.maxActiveLevels) return 1;
  if (requested > 0) return std::min(requested, settings.threadLimit);
  return std::min<unsigned>(strands::director ? strands::director->teamSize(settings.threads)
                                              : settings.threads,
                            settings.threadLimit);
}

} // namespace

SPAWNSAN_ENTRY ThreadId __spawnsan_kmpc_global_thread_num(const Ident *) { return 0; }

SPAWNSAN_ENTRY void __spawnsan_kmpc_push_num_threads(const Ident *, ThreadId, int threads) {
  requestedThreads = threads;
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_push_proc_bind(const Ident *, ThreadId, int) {}

SPAWNSAN_ENTRY void __spawnsan_kmpc_fork_call(const Ident *, int count, Microtask microtask, ...) noexcept {
  Team team(&currentTask(), noteIfAlone(sizeOfNextTeam(currentTask())),
            std::exchange(requestedKind, Team::Kind::Threads));
  va_list arguments;
  va_start(arguments, microtask);
  fork(team, count, microtask, arguments);
  va_end(arguments);
}

/// For a false `if` clause. The caller runs the region itself.
SPAWNSAN_ENTRY void __spawnsan_kmpc_serialized_parallel(const Ident *, ThreadId) noexcept {
  requestedThreads = 0;
  setRunningTask(&(new Team(&currentTask(), noteIfAlone(1)))->primary().task);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_serialized_parallel(const Ident *, ThreadId) {
  const Task &task = currentTask();
  task.member.team.barrier(task.member);
  setRunningTask(task.creator);
  delete &task.member.team;
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_push_num_teams(const Ident *, ThreadId, int teams, int threadLimit) {
  requestedTeams = teams;
  requestedLimit = threadLimit;
}

/// For the clause on `target`, which runs as a task of its own.
SPAWNSAN_ENTRY void __spawnsan_kmpc_set_thread_limit(const Ident *, ThreadId, int threadLimit) noexcept {
  if (threadLimit > 0) currentTask().settings.threadLimit = threadLimit;
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_fork_teams(const Ident *, int count, Microtask microtask, ...) noexcept {
  Task &creator = currentTask();
  const Settings ownSettings = creator.settings;
  const int limit = requestedLimit > 0 ? requestedLimit : environment().teamsThreadLimit;
  creator.settings.threadLimit = std::min(limit > 0 ? limit : ownSettings.threadLimit, kMostLeagueThreads);
  const unsigned teams = requestedTeams > 0 ? requestedTeams : environment().teams;
  requestedTeams = requestedLimit = 0;
  Team league(&creator, host::isFollowed() ? teams : 1, Team::Kind::League);
  creator.settings = ownSettings;
  va_list arguments;
  va_start(arguments, microtask);
  fork(league, count, microtask, arguments);
  va_end(arguments);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_barrier(const Ident *, ThreadId) noexcept {
  Member &member = memberAtTeamConstruct();
  if (!member.team.isLeague() && runningTask() == &member.task) member.team.barrier(member);
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_cancel_barrier(const Ident *place, ThreadId thread) {
  __spawnsan_kmpc_barrier(place, thread);
  return currentTeam().wasCancelled() ? 1 : 0;
}

void __spawnsan_openmp_one_block(int isSingle) noexcept {
  requestedKind = isSingle != 0 ? Team::Kind::OneSingle : Team::Kind::OneMaster;
}

void __spawnsan_openmp_unsupported(const char *what) noexcept { host::cannotRun(what); }
