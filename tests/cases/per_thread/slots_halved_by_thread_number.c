// Two neighbouring threads share each slot.
// expect: race
// flags: -fopenmp
#include <omp.h>
long slots[64];
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 100; i++) slots[omp_get_thread_num() / 2] += i; // race: slot
}
