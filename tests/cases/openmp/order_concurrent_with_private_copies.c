// expect: clean
// flags: -fopenmp
// stdout: 4032 4032 126
#include <stdio.h>

static int cells[64];

static __attribute__((noinline)) void twice(int *out, int value) { *out = 2 * value; }

int main(void) {
  int scratch, first = 0, second = 0;
#pragma omp parallel for schedule(dynamic, 8) order(concurrent) private(scratch) reduction(+ : first)
  for (int i = 0; i < 64; i++) {
    twice(&scratch, i);
    first += scratch;
  }
#pragma omp parallel num_threads(1)
#pragma omp loop private(scratch) reduction(+ : second) collapse(2)
  for (int row = 0; row < 8; row++)
    for (int column = 0; column < 8; column++) {
      int own[2];
      twice(&scratch, 8 * row + column);
      twice(own, 0);
      second += cells[8 * row + column] = scratch + own[0];
    }
  printf("%d %d %d\n", first, second, cells[63]);
}
