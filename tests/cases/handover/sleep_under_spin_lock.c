// The other member spins while the holder sleeps, also when the phase is run again.
// expect: clean
// flags: -fopenmp
#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>
atomic_int lock; long total;
int main(void) {
#pragma omp parallel num_threads(2)
  {
    while (atomic_exchange_explicit(&lock, 1, memory_order_acquire)) {}
    usleep(100);
    total++;
    atomic_store_explicit(&lock, 0, memory_order_release);
  }
}
