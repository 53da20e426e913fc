// The number of rounds depends on the clock, and the last loop uses a slot for each thread.
// expect: clean
// flags: -fopenmp
#include <omp.h>
long slots[256], cells[100];
int main(void) {
  double start = omp_get_wtime();
  while (omp_get_wtime() - start < 0.02) {
#pragma omp parallel for
    for (int i = 0; i < 100; i++) cells[i]++;
  }
#pragma omp parallel for
  for (int i = 0; i < 100; i++) slots[omp_get_thread_num()] += cells[i];
}
