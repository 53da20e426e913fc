// The entry points of `task`, `taskloop` and `taskwait`.
#include "runtime/abi/openmp.h"
#include "runtime/openmp/outside_events.h"
#include "runtime/openmp/running_tasks.h"
#include "runtime/strands/polling.h"

#include <utility>

using namespace spawnsan;
using namespace spawnsan::openmp;

namespace {

enum class TaskloopClause : std::int32_t { None, Grainsize, NumTasks };

std::uint64_t countTasks(std::uint64_t iterations, TaskloopClause clause, std::uint64_t value) {
  // Iterations that make tasks of their own are cheaper to check if each is a task itself.
  constexpr std::uint64_t kUsual = 128;
  if (clause == TaskloopClause::None || value == 0) return std::min(iterations, kUsual);
  if (clause == TaskloopClause::NumTasks) return std::min(iterations, value);
  return std::min(iterations, std::max<std::uint64_t>(iterations / value, 1));
}

/// An iteration that a trial moves or holds becomes a task of its own.
Chunk partBeforeDetour(StrandId loop, Chunk chunk) {
  const auto partAt = [&](StrandId apart) {
    if (const std::uint64_t offset = apart - loop - chunk.first; apart != 0 && offset < chunk.count)
      chunk.count = std::max<std::uint64_t>(offset, 1);
  };
  partAt(strands::detour.moved);
  partAt(strands::detour.held);
  std::ranges::for_each(strands::detour.withinHeld, partAt);
  return chunk;
}

std::uint64_t &sameFieldIn(TaskBlock &copy, TaskBlock &pattern, const std::uint64_t *field) {
  const std::ptrdiff_t offset = reinterpret_cast<const char *>(field) - pattern.data().data();
  return *reinterpret_cast<std::uint64_t *>(reinterpret_cast<char *>(copy.descriptor()) + offset);
}

} // namespace

SPAWNSAN_ENTRY TaskDescriptor *__spawnsan_kmpc_omp_task_alloc(const Ident *, ThreadId, std::int32_t flags,
                                                              std::size_t descriptorSize,
                                                              std::size_t sharedsSize,
                                                              TaskDescriptor::Routine routine) noexcept {
  TaskDescriptor *descriptor = TaskBlock::make(flags, descriptorSize, sharedsSize).descriptor();
  descriptor->routine = routine;
  descriptor->part = 0;
  return descriptor;
}

SPAWNSAN_ENTRY TaskDescriptor *
__spawnsan_kmpc_omp_target_task_alloc(const Ident *place, ThreadId thread, std::int32_t flags,
                                      std::size_t descriptorSize, std::size_t sharedsSize,
                                      TaskDescriptor::Routine routine, std::int64_t /*device*/) noexcept {
  TaskDescriptor *descriptor =
      __spawnsan_kmpc_omp_task_alloc(place, thread, flags, descriptorSize, sharedsSize, routine);
  TaskBlock::of(descriptor).isTarget = true;
  return descriptor;
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_task(const Ident *, ThreadId, TaskDescriptor *descriptor) noexcept {
  if (TaskBlock &block = TaskBlock::of(descriptor); block.task)
    block.hasAnotherPart = true;
  else if (!runAsStrictChild(block, __builtin_dwarf_cfa()))
    run(block, {});
  return 0;
}

/// Clang leaves libomp's second list of dependences empty.
SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_task_with_deps(const Ident *, ThreadId, TaskDescriptor *descriptor,
                                                      int count, const Dependence *dependences, int,
                                                      const Dependence *) noexcept {
  run(TaskBlock::of(descriptor), {.dependences = std::span(dependences, count)});
  return 0;
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_task_begin_if0(const Ident *, ThreadId,
                                                       TaskDescriptor *descriptor) noexcept {
  beginUndeferred(TaskBlock::of(descriptor));
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_task_complete_if0(const Ident *, ThreadId,
                                                          TaskDescriptor *descriptor) noexcept {
  runRemainingParts(TaskBlock::of(descriptor));
  endUndeferred(TaskBlock::of(descriptor));
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_taskwait(const Ident *, ThreadId) noexcept {
  Task &task = currentTask();
  if (task.scope != &task.ownScope) task.ownScope.followChildren();
  if (task.scope == &task.member.task.ownScope) ++task.member.taskwaits;
  task.scope->awaitChildren();
  return 0;
}

/// With `nowait`, this is an empty task.
SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_taskwait_deps_51(const Ident *, ThreadId, int count,
                                                         const Dependence *dependences, int,
                                                         const Dependence *, int isNowait) noexcept {
  const std::span<const Dependence> named(dependences, count);
  if (isNowait != 0) {
    TaskBlock &block = TaskBlock::make(0, sizeof(TaskDescriptor), 0);
    block.descriptor()->routine = [](ThreadId, TaskDescriptor *) { return 0; };
    // It may follow a target task, which its creator must not, even in a team of one.
    block.isTarget = true;
    run(block, {.dependences = named});
  } else if (const auto &dependents = currentTask().scope->dependents()) {
    dependents->await(dependents->table.predecessorsOf(named));
  }
}

/// What Clang called before version 16.
SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_wait_deps(const Ident *place, ThreadId thread, int count,
                                                  const Dependence *dependences, int,
                                                  const Dependence *) noexcept {
  __spawnsan_kmpc_omp_taskwait_deps_51(place, thread, count, dependences, 0, nullptr, /*isNowait=*/0);
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_taskyield(const Ident *, ThreadId, int) noexcept {
  if (strands::isScheduled()) strands::poll(nullptr, 0);
  return 0;
}

/// Clang puts the taskgroup around the call itself.
SPAWNSAN_ENTRY void __spawnsan_kmpc_taskloop(const Ident *, ThreadId, TaskDescriptor *descriptor,
                                             int condition, const std::uint64_t *lower,
                                             const std::uint64_t *upper, std::int64_t /*step*/,
                                             int /*hasNoGroup*/, TaskloopClause clause, std::uint64_t value,
                                             TaskDuplicator duplicate) noexcept {
  TaskBlock &pattern = TaskBlock::of(descriptor);
  const bool isDeferred = condition != 0 && canDefer(currentTask());
  const std::uint64_t iterations = std::max<std::int64_t>(static_cast<std::int64_t>(*upper - *lower + 1), 0);
  const std::uint64_t tasks = isDeferred || clause != TaskloopClause::None
                                  ? countTasks(iterations, clause, value)
                                  : std::min<std::uint64_t>(iterations, 1);
  void *const construct = strands::events().construct();
  // Copying and destroying the private variables is parallel to the iterations.
  const bool isLone = pattern.has(kJoinedAtOnceFlag) && !duplicate &&
                      !pattern.has(TaskDescriptor::kHasDestructors) && !strands::isScheduled();
  if (isDeferred) prepareToDefer(currentTask());
  const StrandId loop = isDeferred ? strands::takeChildId() : 0;
  for (std::uint64_t number = 0; number < tasks; ++number) {
    for (Chunk rest = evenPart(iterations, tasks, number); rest.count != 0;) {
      const Chunk chunk = isDeferred ? partBeforeDetour(loop, rest) : rest;
      rest = {rest.first + chunk.count, rest.count - chunk.count};
      TaskBlock &block = pattern.clone();
      sameFieldIn(block, pattern, lower) = *lower + chunk.first;
      sameFieldIn(block, pattern, upper) = *lower + chunk.first + chunk.count - 1;
      if (duplicate)
        duplicate(block.descriptor(), descriptor, chunk.first + chunk.count == iterations ? 1 : 0);
      run(block, {.mayDefer = isDeferred,
                  .loop = loop,
                  .iterations = chunk,
                  .construct = construct,
                  .loneSize = isLone ? iterations : 0});
    }
  }
  destroyPrivates(pattern);
  pattern.discard();
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_reg_task_with_affinity(const Ident *, ...) { return 0; }

SPAWNSAN_ENTRY Completion *__spawnsan_kmpc_task_allow_completion_event(const Ident *, ThreadId,
                                                                       TaskDescriptor *descriptor) noexcept {
  if (!host::isFollowed()) return nullptr;
  host::prepareToFork(&descriptor);
  // A strand that fulfils the event is followed up to there, and no further.
  strands::events().allowOvertaking();
  return TaskBlock::of(descriptor).completion = makeEvent();
}

SPAWNSAN_ENTRY void __spawnsan_omp_fulfill_event(Completion *completion) noexcept {
  if (completion) fulfilEvent(completion);
}
