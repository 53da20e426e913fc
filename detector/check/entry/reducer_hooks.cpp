// The reducer calls of check mode. On a thread that is not checked, spawns are calls and one view serves.
#include "detector/check/checker.h"

using namespace spawnsan;

void *__spawnsan_reducer_view(void *reducer, std::size_t size, std::size_t alignment,
                              __cilk_identity_fn identity, __cilk_reduce_fn reduce, int use) noexcept {
  Checker *checker = activeChecker;
  return checker ? checker->views.viewOf(reducer, {size, alignment, identity, reduce},
                                         static_cast<__spawnsan_view_use>(use))
                 : reducer;
}

void __spawnsan_reducers_begin(void *start, std::size_t size) noexcept {
  if (Checker *checker = activeChecker) checker->views.begin(start, size);
}

void __spawnsan_reducers_end(void *start, std::size_t size) noexcept {
  if (Checker *checker = activeChecker; checker && !checker->views.end(start, size))
    checker->reporter->cannotVouch(
        "a reducer was destroyed before the sync that reduces its views; declare it "
        "outside the block, or sync before the block ends");
}
