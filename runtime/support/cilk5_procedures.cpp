// Cilk-5's `abort` only counts. A child is unwanted once its parent's count differs from that at its spawn.
#include "runtime/abi/cilk5_procedures.h"
#include "runtime/include/spawnsan/cilk5.h"

#include <utility>

namespace {

/// From a spawn to the start of its procedure, which no switch of workers comes between.
constinit thread_local __spawnsan_procedure nextProcedure{};

} // namespace

void __spawnsan_cilk5_enter(__spawnsan_procedure *procedure, void * /*lock*/) noexcept {
  *procedure = std::exchange(nextProcedure, {});
}

unsigned __spawnsan_cilk5_aborts(const __spawnsan_procedure *procedure) noexcept {
  return __atomic_load_n(&procedure->__aborts, __ATOMIC_ACQUIRE);
}

void __spawnsan_cilk5_pass_on(const __spawnsan_procedure *parent, unsigned aborts) noexcept {
  nextProcedure = {.__parent = parent, .__parents_aborts = aborts, .__aborts = 0};
}

void __spawnsan_cilk5_abort(__spawnsan_procedure *procedure) {
  __atomic_fetch_add(&procedure->__aborts, 1, __ATOMIC_RELEASE);
}

int __spawnsan_cilk5_is_aborted(const __spawnsan_procedure *procedure) noexcept {
  for (; procedure->__parent; procedure = procedure->__parent)
    if (__spawnsan_cilk5_aborts(procedure->__parent) != procedure->__parents_aborts) return 1;
  return 0;
}

int __spawnsan_cilk5_wants_child(const __spawnsan_procedure *procedure, unsigned aborts) {
  return __spawnsan_cilk5_aborts(procedure) == aborts && __spawnsan_cilk5_is_aborted(procedure) == 0 ? 1 : 0;
}
