// Each fiber has its own views. A thread that has never spawned is the leftmost strand.
#include "runtime/include/spawnsan/reducer_abi.h"
#include "runtime/scheduler/worker.h"

using spawnsan::scheduler::Worker;

void *__spawnsan_reducer_view(void *reducer, std::size_t size, std::size_t alignment,
                              __cilk_identity_fn identity, __cilk_reduce_fn reduce, int /*use*/) noexcept {
  const Worker *worker = Worker::currentIfAny();
  return worker ? worker->fiber->views.viewOf(reducer, {size, alignment, identity, reduce}) : reducer;
}

void __spawnsan_reducers_begin(void *start, std::size_t size) noexcept {
  if (const Worker *worker = Worker::currentIfAny()) worker->fiber->views.begin(start, size);
}

void __spawnsan_reducers_end(void *start, std::size_t size) noexcept {
  if (const Worker *worker = Worker::currentIfAny()) worker->fiber->views.end(start, size);
}
