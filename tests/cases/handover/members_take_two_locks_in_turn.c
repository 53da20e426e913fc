// Each member holds one lock and waits for the other's.
// expect: incomplete
// flags: -fopenmp
#include <omp.h>
omp_lock_t locks[2];
int main(void) {
  omp_init_lock(locks), omp_init_lock(locks + 1);
#pragma omp parallel num_threads(2)
  {
    omp_set_lock(locks + omp_get_thread_num());
#pragma omp barrier
    omp_set_lock(locks + 1 - omp_get_thread_num());
  }
}
