// A command and a scratch file come between a loop with no doubt and a loop with one.
// expect: clean
// flags: -fopenmp
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
long slots[256], cells[100];
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 100; i++) cells[i]++;
  if (system("true") != 0) return 1;
#pragma omp parallel for
  for (int i = 0; i < 100; i++) slots[omp_get_thread_num()] += cells[i];
}
