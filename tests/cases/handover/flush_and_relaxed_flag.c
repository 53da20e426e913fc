// OpenMP's classic hand-over: flush, atomic write; atomic read, flush.
// expect: clean
// flags: -fopenmp
#include <omp.h>
int data, flag, got;
int main(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    data = 1;
#pragma omp flush
#pragma omp atomic write
    flag = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read
      seen = flag;
    }
#pragma omp flush
    got = data;
  }
}
