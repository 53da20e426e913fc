// The omp_* routines that ask about teams and tasks, or change their settings.
#include "runtime/openmp/team.h"

using namespace spawnsan::openmp;

namespace {

constexpr std::uint32_t kMonotonic = 1U << 31;

/// The nearest member, from the running one outwards, that `matches`.
Member *enclosingMember(auto matches) {
  Member *member = &currentMember();
  while (member && !matches(member->team)) member = member->team.parent();
  return member;
}

Member *memberAtLevel(int level) {
  return enclosingMember([&](const Team &team) { return team.level() == level; });
}

Member *leagueMember() {
  return enclosingMember([](const Team &team) { return team.isLeague(); });
}

int reveal(const Member &member) {
  if (member.team.isParallel()) revealMember();
  return static_cast<int>(member.number);
}

int threadNumberOf(const Member &member) { return member.team.isLeague() ? 0 : reveal(member); }

int threadsIn(const Team &team) { return team.isLeague() ? 1 : static_cast<int>(team.size()); }

Settings &settings() { return currentTask().settings; }

} // namespace

SPAWNSAN_ENTRY int __spawnsan_omp_get_thread_num() noexcept { return threadNumberOf(currentMember()); }
SPAWNSAN_ENTRY int __spawnsan_omp_get_num_threads() noexcept { return threadsIn(currentTeam()); }

SPAWNSAN_ENTRY int __spawnsan_omp_get_ancestor_thread_num(int level) noexcept {
  Member *member = memberAtLevel(level);
  return member ? threadNumberOf(*member) : -1;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_team_size(int level) noexcept {
  const Member *member = memberAtLevel(level);
  return member ? threadsIn(member->team) : -1;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_team_num() noexcept {
  return leagueMember() ? reveal(*leagueMember()) : 0;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_num_teams() noexcept {
  return leagueMember() ? static_cast<int>(leagueMember()->team.size()) : 1;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_level() noexcept { return currentTeam().level(); }
SPAWNSAN_ENTRY int __spawnsan_omp_get_active_level() noexcept { return currentTeam().activeLevel(); }
SPAWNSAN_ENTRY int __spawnsan_omp_in_parallel() noexcept { return currentTeam().activeLevel() != 0 ? 1 : 0; }
SPAWNSAN_ENTRY int __spawnsan_omp_in_final() noexcept { return currentTask().isFinal ? 1 : 0; }
SPAWNSAN_ENTRY int __spawnsan_omp_in_explicit_task() noexcept {
  return &currentTask() != &currentMember().task ? 1 : 0;
}

/// The same on every machine, since programs size their teams by it.
SPAWNSAN_ENTRY int __spawnsan_omp_get_num_procs() noexcept {
  return static_cast<int>(environment().settings.threads);
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_max_threads() noexcept { return static_cast<int>(settings().threads); }
SPAWNSAN_ENTRY void __spawnsan_omp_set_num_threads(int threads) noexcept {
  settings().threads = std::max(threads, 1);
}
SPAWNSAN_ENTRY int __spawnsan_omp_get_thread_limit() noexcept { return settings().threadLimit; }

SPAWNSAN_ENTRY int __spawnsan_omp_get_max_active_levels() noexcept { return settings().maxActiveLevels; }
SPAWNSAN_ENTRY void __spawnsan_omp_set_max_active_levels(int levels) noexcept {
  if (levels >= 0) settings().maxActiveLevels = levels;
}
SPAWNSAN_ENTRY int __spawnsan_omp_get_nested() noexcept { return settings().maxActiveLevels > 1 ? 1 : 0; }
SPAWNSAN_ENTRY void __spawnsan_omp_set_nested(int isNested) noexcept {
  settings().maxActiveLevels = isNested != 0 ? INT_MAX : 1;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_dynamic() noexcept { return settings().isDynamic ? 1 : 0; }
SPAWNSAN_ENTRY void __spawnsan_omp_set_dynamic(int isDynamic) noexcept {
  settings().isDynamic = isDynamic != 0;
}

SPAWNSAN_ENTRY void __spawnsan_omp_get_schedule(std::uint32_t *kind, int *chunk) noexcept {
  *kind = settings().schedule.kind | (settings().schedule.isMonotonic ? kMonotonic : 0);
  *chunk = settings().schedule.chunk;
}

SPAWNSAN_ENTRY void __spawnsan_omp_set_schedule(std::uint32_t kind, int chunk) noexcept {
  const auto plain = static_cast<Schedule::Kind>(kind & ~kMonotonic);
  const int least = plain == Schedule::Static ? 0 : 1;
  settings().schedule = {plain, plain == Schedule::Auto ? 1 : std::max(chunk, least),
                         (kind & kMonotonic) != 0};
}

/// Workers hold nothing that is worth giving up.
SPAWNSAN_ENTRY int __spawnsan_omp_pause_resource_all(int /*kind*/) noexcept { return 0; }
SPAWNSAN_ENTRY int __spawnsan_omp_pause_resource(int /*kind*/, int device) noexcept {
  constexpr int kInitialDevice = -1;
  return device == 0 || device == kInitialDevice ? 0 : 1;
}

SPAWNSAN_ENTRY int __spawnsan_omp_get_max_teams() noexcept { return static_cast<int>(environment().teams); }
SPAWNSAN_ENTRY void __spawnsan_omp_set_num_teams(int teams) noexcept {
  environment().teams = std::max(teams, 1);
}
SPAWNSAN_ENTRY int __spawnsan_omp_get_teams_thread_limit() noexcept { return environment().teamsThreadLimit; }
SPAWNSAN_ENTRY void __spawnsan_omp_set_teams_thread_limit(int limit) noexcept {
  environment().teamsThreadLimit = limit;
}
