// A thousand tasks reduce a large array, which takes little memory.
// expect: clean
// stdout: 2 small
// flags: -fopenmp
#include <stdio.h>
#include <sys/resource.h>

int main(void) {
  int counts[1 << 15] = {0};
#pragma omp parallel
#pragma omp single
#pragma omp taskloop reduction(+ : counts)
  for (int i = 0; i < 1024; i++) counts[i % 512]++;
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%d %s\n", counts[3], usage.ru_maxrss < 100 << 10 ? "small" : "large");
}
