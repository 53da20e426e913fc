// The first member's counter moves only when the second has raised a flag, so the run must let that one go on.
// expect: race
// flags: -fopenmp
#include <omp.h>

int ready[4], rounds;

int main(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    for (long i = 0; i < 4; rounds++)
      if (ready[i]) i++; // race: ready
  } else {
    for (int i = 0; i < 4; i++) ready[i] = 1; // race: ready
  }
}
