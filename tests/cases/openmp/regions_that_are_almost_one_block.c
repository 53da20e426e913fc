// A region that is one block is serial between its tasks. None of these is, or their tasks are still open.
// expect: race
// flags: -fopenmp
#include <stdlib.h>

static int before, after, repeated, paired, grandchild, *gathered, *indices;

static __attribute__((noinline)) void set(int *place) { *place = 1; } // race: late

int main(void) {
#pragma omp parallel
  {
    const int seen = before; // race: before
#pragma omp single
    before = seen + 1; // race: before
  }
#pragma omp parallel
  {
#pragma omp master
    after = 1;      // race: after
    if (after) {}   // race: after
  }
#pragma omp parallel
  for (int round = 0; round < 2; round++) {
#pragma omp single nowait
    repeated++; // race: repeated
  }
#pragma omp parallel
  {
#pragma omp master
    paired = 1; // race: paired
#pragma omp single
    paired = 2; // race: paired
  }
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
#pragma omp task
      grandchild = 1; // race: grandchild
    }
#pragma omp taskwait
    grandchild = 2; // race: grandchild
  }

  gathered = calloc(1000, sizeof *gathered);
  indices = calloc(1000, sizeof *indices);
  int *from = gathered, *index = indices, *to = calloc(1000, sizeof *to);
#pragma omp parallel firstprivate(from, index, to)
#pragma omp single
  {
#pragma omp task
    from[0] = 1; // race: gathered
#pragma omp taskloop
    for (int i = 0; i < 1000; i++) to[i] = from[index[i]]; // race: gathered
#pragma omp taskwait
#pragma omp taskloop nogroup
    for (int i = 0; i < 1000; i++) to[i] = from[index[i]]; // race: late
    set(from);
  }
}
