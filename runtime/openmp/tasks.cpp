// The entry points of `task`, `taskloop` and `taskwait`.
#include "runtime/abi/openmp.h"
#include "runtime/openmp/task_block.h"

#include <utility>

using namespace spawnsan;
using namespace spawnsan::openmp;

namespace {

/// A team of one runs each task where it is made, as libomp does.
bool canDefer(const Task &creator) { return !creator.isFinal && creator.member.team.size() > 1; }

void begin(TaskBlock &block, TaskTraits traits) {
  Task &creator = currentTask();
  Task &task = block.task.emplace(creator.member, &creator, creator.settings);
  task.isDeferred = traits.isDeferred;
  task.isFinal = creator.isFinal || block.has(TaskDescriptor::kFinal);
  task.reductions = creator.reductions;
  traits.isAwaited = block.has(kAwaitedFlag);
  traits.sharesLocks = block.has(kSharesLocksFlag);
  traits.data = block.data();
  creator.hasMadeTasks = true;
  creator.member.polls = creator.member.rounds = 0;
  creator.member.team.events().beginTask(traits);
  runningTask = &task;
}

void destroyPrivates(TaskBlock &block) {
  if (block.has(TaskDescriptor::kHasDestructors)) block.descriptor()->destructors(0, block.descriptor());
}

void runRemainingParts(TaskBlock &block) {
  while (std::exchange(block.hasAnotherPart, false)) block.descriptor()->routine(0, block.descriptor());
  destroyPrivates(block);
}

void runBody(TaskBlock &block) {
  block.hasAnotherPart = true;
  runRemainingParts(block);
}

void end(TaskBlock &block) {
  const Task &task = *block.task;
  if (task.hasMadeTasks) host::endObject(block.data());
  task.member.team.events().endTask();
  runningTask = task.creator;
  block.discard();
}

void waitFor(std::span<const Dependence> dependences) {
  const Task &task = currentTask();
  if (task.dependences) task.member.team.events().waitFor(task.dependences->predecessorsOf(dependences));
}

DependenceTable::Placement place(std::span<const Dependence> dependences) {
  Task &creator = currentTask();
  if (!creator.dependences) creator.dependences = std::make_unique<DependenceTable>();
  DependenceTable::Placement placement = creator.dependences->add(dependences);
  for (const char *mutex : placement.newMutexes) host::beginObject({mutex, 1});
  return placement;
}

void runAfter(std::span<const Dependence> dependences, TaskBlock &block) {
  const DependenceTable::Placement placement = place(dependences);
  begin(block, {.hasDependences = true, .predecessors = placement.predecessors});
  for (const char *mutex : placement.mutexes) host::acquire(mutex);
  runBody(block);
  for (const char *mutex : placement.mutexes) host::release(mutex);
  end(block);
}

void run(TaskBlock &block) {
  if (!currentTask().creator)
    host::note("an OpenMP task ran in series, since it was made outside every parallel region");
  begin(block, {.isDeferred = canDefer(currentTask())});
  runBody(block);
  end(block);
}

enum class TaskloopClause : std::int32_t { None, Grainsize, NumTasks };

std::uint64_t countTasks(std::uint64_t iterations, TaskloopClause clause, std::uint64_t value) {
  // Iterations that make tasks of their own are cheaper to check if each is a task itself.
  constexpr std::uint64_t kUsual = 1024;
  if (clause == TaskloopClause::None || value == 0) return std::min(iterations, kUsual);
  if (clause == TaskloopClause::NumTasks) return std::min(iterations, value);
  return std::min(iterations, std::max<std::uint64_t>(iterations / value, 1));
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
  // Unlike other tasks, libomp runs these beside a team of one.
  if (currentTeam().size() == 1) host::cannotCheck("an OpenMP target region with nowait, outside a team");
  return __spawnsan_kmpc_omp_task_alloc(place, thread, flags, descriptorSize, sharedsSize, routine);
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_task(const Ident *, ThreadId, TaskDescriptor *descriptor) noexcept {
  if (TaskBlock &block = TaskBlock::of(descriptor); block.task)
    block.hasAnotherPart = true;
  else
    run(block);
  return 0;
}

/// Clang leaves libomp's second list of dependences empty.
SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_task_with_deps(const Ident *, ThreadId, TaskDescriptor *descriptor,
                                                      int count, const Dependence *dependences, int,
                                                      const Dependence *) noexcept {
  if (canDefer(currentTask()))
    runAfter(std::span(dependences, count), TaskBlock::of(descriptor));
  else
    run(TaskBlock::of(descriptor));
  return 0;
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_task_begin_if0(const Ident *, ThreadId,
                                                       TaskDescriptor *descriptor) noexcept {
  begin(TaskBlock::of(descriptor), {.isDeferred = false});
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_task_complete_if0(const Ident *, ThreadId,
                                                          TaskDescriptor *descriptor) noexcept {
  runRemainingParts(TaskBlock::of(descriptor));
  end(TaskBlock::of(descriptor));
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_taskwait(const Ident *, ThreadId) noexcept {
  Task &task = currentTask();
  task.dependences.reset();
  task.member.team.events().waitForChildren();
  return 0;
}

/// With `nowait`, this is an empty task.
SPAWNSAN_ENTRY void __spawnsan_kmpc_omp_taskwait_deps_51(const Ident *, ThreadId, int count,
                                                         const Dependence *dependences, int,
                                                         const Dependence *, int isNowait) noexcept {
  if (isNowait == 0 || !canDefer(currentTask())) return waitFor(std::span(dependences, count));
  TaskEvents &events = currentTeam().events();
  events.beginTask(
      {.hasDependences = true, .predecessors = place(std::span(dependences, count)).predecessors});
  events.endTask();
}

/// Clang puts the taskgroup around the call itself.
SPAWNSAN_ENTRY void __spawnsan_kmpc_taskloop(const Ident *, ThreadId, TaskDescriptor *descriptor,
                                             int condition, const std::uint64_t *lower,
                                             const std::uint64_t *upper, std::int64_t /*step*/,
                                             int /*hasNoGroup*/, TaskloopClause clause, std::uint64_t value,
                                             TaskDuplicator duplicate) noexcept {
  TaskBlock &pattern = TaskBlock::of(descriptor);
  const Member &member = currentMember();
  const bool isDeferred = condition != 0 && canDefer(currentTask());
  const std::uint64_t iterations = std::max<std::int64_t>(static_cast<std::int64_t>(*upper - *lower + 1), 0);
  const std::uint64_t tasks = isDeferred || clause != TaskloopClause::None
                                  ? countTasks(iterations, clause, value)
                                  : std::min<std::uint64_t>(iterations, 1);
  for (std::uint64_t number = 0; number < tasks; ++number) {
    const Chunk chunk = evenPart(iterations, tasks, number);
    TaskBlock &block = pattern.clone();
    sameFieldIn(block, pattern, lower) = *lower + chunk.first;
    sameFieldIn(block, pattern, upper) = *lower + chunk.first + chunk.count - 1;
    member.team.events().prepareTask();
    if (duplicate) duplicate(block.descriptor(), descriptor, number + 1 == tasks ? 1 : 0);
    begin(block, {.isDeferred = isDeferred, .stack = stackBelow(__builtin_frame_address(0), member.stack)});
    if (isDeferred && chunk.count > 1) member.team.events().beginWork({.isLoop = true});
    runBody(block);
    end(block);
  }
  destroyPrivates(pattern);
  pattern.discard();
}

SPAWNSAN_ENTRY int __spawnsan_kmpc_omp_reg_task_with_affinity(const Ident *, ...) { return 0; }

/// The task counts as complete when its body is.
SPAWNSAN_ENTRY void *__spawnsan_kmpc_task_allow_completion_event(const Ident *, ThreadId,
                                                                 TaskDescriptor *descriptor) noexcept {
  host::cannotModel("an OpenMP task with a detach clause");
  return descriptor;
}

SPAWNSAN_ENTRY void __spawnsan_omp_fulfill_event(void *) {}
