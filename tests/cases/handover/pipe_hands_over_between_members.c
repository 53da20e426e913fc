// One member tells the other through a pipe that the data is ready.
// expect: clean
// flags: -fopenmp
#include <omp.h>
#include <unistd.h>
int data, got, ends[2];
int main(void) {
  if (pipe(ends)) return 1;
#pragma omp parallel num_threads(2)
  {
    char byte = 0;
    if (omp_get_thread_num() == 0) {
      data = 1;
      if (write(ends[1], &byte, 1) != 1) _exit(1);
    } else if (read(ends[0], &byte, 1) == 1) {
      got = data;
    }
  }
}
