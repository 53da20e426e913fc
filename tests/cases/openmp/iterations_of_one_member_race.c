// Each race is between two iterations, sections or blocks that one member runs.
// expect: race
// flags: -fopenmp
#include <omp.h>
#include <stdio.h>

int by_static, by_chunks, by_dynamic, by_guided, by_runtime, by_collapse, by_sections, by_taskloop, by_printer;
int in_one_chunk; // A chunk whose size the program gave is never split.

int main(void) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < 100; i++)
      if (i == 3 || i == 7) by_static++; // race: static
#pragma omp for schedule(static, 5)
    for (long i = 100; i > 0; i--) {
      if (i == 99 || i == 79) by_chunks++; // race: chunks
      if (i == 99 || i == 98) in_one_chunk++;
    }
#pragma omp for schedule(dynamic)
    for (unsigned i = 0; i < 100; i++)
      if (i == 2 || i == 4) by_dynamic++; // race: dynamic
#pragma omp for schedule(guided, 4)
    for (size_t i = 0; i < 100; i++)
      if (i == 0 || i == 1) by_guided++; // race: guided
#pragma omp for schedule(runtime)
    for (int i = 0; i < 100; i++)
      if (i > 97) by_runtime++; // race: runtime
#pragma omp for collapse(2)
    for (int i = 0; i < 10; i++)
      for (int j = 0; j < 10; j++)
        if (i == 0) by_collapse++; // race: collapse
#pragma omp sections
    {
#pragma omp section
      by_sections = 1; // race: sections
#pragma omp section
      by_sections = 2; // race: sections
#pragma omp section
      {}
    }
#pragma omp single
#pragma omp taskloop grainsize(50)
    for (int i = 0; i < 100; i++)
      if (i < 2) by_taskloop++; // race: taskloop
#pragma omp for
    for (int i = 0; i < 4; i++) {
      int me = omp_get_thread_num();
      printf("%d on %d\n", i, me);
      if (i < 2) by_printer++; // race: printer
    }
  }
}
