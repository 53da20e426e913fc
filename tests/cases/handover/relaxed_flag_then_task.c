// expect: race
// flags: -fopenmp
// stdout: 42
// The flag is relaxed. Only the unrelated counter orders the two, and the reader may pass it first.
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
int data, seen;
atomic_int ready, progress;
int main(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    data = 42; // race: data
    atomic_fetch_add(&progress, 1);
    atomic_store_explicit(&ready, 1, memory_order_relaxed);
  } else {
    atomic_fetch_add(&progress, 1);
    while (!atomic_load_explicit(&ready, memory_order_relaxed)) {}
#pragma omp task
    seen = data; // race: data
#pragma omp taskwait
  }
  printf("%d\n", seen);
}
