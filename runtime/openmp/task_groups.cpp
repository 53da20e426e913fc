// The entry points of `taskgroup` and of task reductions. A task that takes part in a reduction has a copy to
// itself while it runs, which is ordinary memory, and the end of the group combines the copies.
#include "runtime/openmp/task_groups.h"

#include <cstring>

namespace spawnsan::openmp {

struct ReductionCopy {
  void *bytes;
  const strands::Worker *worker;
  bool isTaken;
};

struct Reductions {
  struct Item {
    TaskReduction clause;
    std::deque<ReductionCopy> copies;
  };

  Reductions *outer;
  const Scope *owner;
  unsigned group; ///< How many of the owner's were open.
  std::vector<Item> items;
  /// A task passes its own copy on to its children, as if that were the original.
  std::unordered_map<const void *, Item *> itemByAddress;
};

namespace {

void *takeCopy(Reductions &reductions, Reductions::Item &item) {
  constexpr std::size_t kAlignment = 64;
  const TaskReduction &clause = item.clause;
  const strands::Worker *worker = strands::runningFiber ? strands::runningFiber->worker : nullptr;
  for (ReductionCopy &used : item.copies) {
    if (used.isTaken || used.worker != worker) continue;
    used.isTaken = true;
    currentTask().copies.push_back(&used);
    host::beginObject({static_cast<const char *>(used.bytes), clause.size});
    // Memory that the copy points to keeps its history, and another worker would have had its own.
    if (clause.initialise) revealMember();
    return used.bytes;
  }
  void *copy = host::allocate(clause.size, kAlignment);
  currentTask().copies.push_back(&item.copies.emplace_back(ReductionCopy{copy, worker, true}));
  reductions.itemByAddress[copy] = &item;
  if (clause.initialise)
    clause.initialise(copy, clause.original ? clause.original : clause.shared);
  else
    std::memset(copy, 0, clause.size);
  return copy;
}

void combine(const Reductions::Item &item) {
  for (const auto &[copy, worker, isTaken] : item.copies) {
    item.clause.combine(item.clause.shared, copy);
    if (item.clause.destroy) item.clause.destroy(copy);
    host::deallocate(copy);
  }
}

} // namespace

void giveBackCopies(const Task &task) {
  for (ReductionCopy *copy : task.copies) copy->isTaken = false;
}

} // namespace spawnsan::openmp

using namespace spawnsan::openmp;

SPAWNSAN_ENTRY void __spawnsan_kmpc_taskgroup(const Ident *, ThreadId) noexcept {
  Task &task = currentTask();
  task.scope->beginGroup();
  if (environment().allowsCancellation) task.group = new Cancellation{.outer = task.group};
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_taskgroup(const Ident *, ThreadId) noexcept {
  Task &task = currentTask();
  const unsigned group = task.scope->openGroups();
  task.scope->endGroup();
  if (environment().allowsCancellation) delete std::exchange(task.group, task.group->outer);
  if (task.reductions && task.reductions->owner == task.scope && task.reductions->group == group) {
    const std::unique_ptr<Reductions> ended(task.reductions);
    task.reductions = ended->outer;
    std::ranges::for_each(ended->items, combine);
  }
}

SPAWNSAN_ENTRY Reductions *__spawnsan_kmpc_taskred_init(ThreadId, int count,
                                                        const TaskReduction *clauses) noexcept {
  Task &task = currentTask();
  task.reductions = new Reductions{task.reductions, task.scope, task.scope->openGroups(), {}, {}};
  for (const TaskReduction &clause : std::span(clauses, count))
    task.reductions->items.push_back({clause, {}});
  for (Reductions::Item &item : task.reductions->items)
    for (const void *address : {item.clause.shared, item.clause.original})
      task.reductions->itemByAddress[address] = &item;
  return task.reductions;
}

/// For `reduction(task, ...)`: a member's tasks reduce into its private copy.
SPAWNSAN_ENTRY Reductions *__spawnsan_kmpc_taskred_modifier_init(const Ident *place, ThreadId thread, int,
                                                                 int count, const TaskReduction *clauses) {
  __spawnsan_kmpc_taskgroup(place, thread);
  return __spawnsan_kmpc_taskred_init(thread, count, clauses);
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_task_reduction_modifier_fini(const Ident *place, ThreadId thread, int) {
  __spawnsan_kmpc_end_taskgroup(place, thread);
}

SPAWNSAN_ENTRY void *__spawnsan_kmpc_task_reduction_get_th_data(ThreadId, Reductions *named,
                                                                void *variable) noexcept {
  for (Reductions *reductions = named ? named : currentTask().reductions; reductions;
       reductions = reductions->outer)
    if (const auto found = reductions->itemByAddress.find(variable); found != reductions->itemByAddress.end())
      return takeCopy(*reductions, *found->second);
  host::cannotRun("an OpenMP in_reduction clause that no enclosing reduction matches");
}
