// The flag is raised before the sync, so it says nothing of the child. After the sync it does.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>

int early, late, seen;
atomic_int early_ready, late_ready;

static void fill_early(void) { early = 1; } // race: early
static void fill_late(void) { late = 1; }

static void produce(void) {
  cilk_spawn fill_late();
  cilk_spawn fill_early();
  atomic_store(&early_ready, 1);
  cilk_sync;
  atomic_store(&late_ready, 1);
}

int main(void) {
  cilk_spawn produce();
  if (atomic_load(&early_ready)) seen += early; // race: early
  if (atomic_load(&late_ready)) seen += late;
  cilk_sync;
}
