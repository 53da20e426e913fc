// The fence comes after the decrement, so it covers a read only if the same member decrements again.
// expect: race
// flags: -fopenmp
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int references = 3;
static int seen[3];

int main(void) {
  int *block = calloc(1, sizeof *block);
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 3; i++) {
    seen[i] = *block; // race: block
    const int before = atomic_fetch_sub_explicit(&references, 1, memory_order_acquire);
    atomic_thread_fence(memory_order_seq_cst);
    if (before == 1) free(block); // race: block
  }
}
