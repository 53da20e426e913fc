// The entry points of `taskgroup` and of task reductions. Each task that takes part in a reduction gets a
// copy of its own, which is ordinary memory, and the end of the group combines them.
#include "runtime/openmp/team.h"

#include <cstring>

namespace spawnsan::openmp {

struct Reductions {
  struct Item {
    TaskReduction clause;
    std::vector<void *> copies;
  };

  Reductions *outer;
  const Scope *owner;
  unsigned group; ///< How many of the owner's were open.
  std::vector<Item> items;
  /// A task passes its own copy on to its children, as if that were the original.
  std::unordered_map<const void *, Item *> itemByAddress;
};

namespace {

void *makeCopy(Reductions &reductions, Reductions::Item &item) {
  constexpr std::size_t kAlignment = 64;
  const TaskReduction &clause = item.clause;
  void *copy = item.copies.emplace_back(host::allocate(clause.size, kAlignment));
  reductions.itemByAddress[copy] = &item;
  if (clause.initialise)
    clause.initialise(copy, clause.original ? clause.original : clause.shared);
  else
    std::memset(copy, 0, clause.size);
  return copy;
}

void combine(const Reductions::Item &item) {
  for (void *copy : item.copies) {
    item.clause.combine(item.clause.shared, copy);
    if (item.clause.destroy) item.clause.destroy(copy);
    host::deallocate(copy);
  }
}

} // namespace
} // namespace spawnsan::openmp

using namespace spawnsan::openmp;

SPAWNSAN_ENTRY void __spawnsan_kmpc_taskgroup(const Ident *, ThreadId) noexcept {
  currentTask().scope->beginGroup();
}

SPAWNSAN_ENTRY void __spawnsan_kmpc_end_taskgroup(const Ident *, ThreadId) noexcept {
  Task &task = currentTask();
  const unsigned group = task.scope->openGroups();
  task.scope->endGroup();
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
      return makeCopy(*reductions, *found->second);
  host::cannotRun("an OpenMP in_reduction clause that no enclosing reduction matches");
}
