// In serial mode no continuation runs apart from its child, so a reducer is its only view.
#include "runtime/include/spawnsan/reducer_abi.h"

#include <cstddef>

void *__spawnsan_reducer_view(void *reducer, std::size_t /*size*/, std::size_t /*alignment*/,
                              __cilk_identity_fn /*identity*/, __cilk_reduce_fn /*reduce*/,
                              int /*use*/) noexcept {
  return reducer;
}

void __spawnsan_reducers_begin(void * /*start*/, std::size_t /*size*/) noexcept {}
void __spawnsan_reducers_end(void * /*start*/, std::size_t /*size*/) noexcept {}
