// Each lane has its own, whatever its size. The final values of counters are stored twice, by one thread.
// expect: clean
// flags: -fopenmp
// stdout: 25 50 10 10
#include <stdio.h>
#include <stdlib.h>

static int cells[100];

int main(int count, char **arguments) {
  int *bins = calloc(4, sizeof *bins), size = count + 3, scratch[size], row, column;
#pragma omp parallel for simd schedule(static, 10) reduction(+ : bins[0 : 4])
  for (int i = 0; i < 100; i++) bins[i % 4]++;
  const int first = bins[0];
#pragma omp simd reduction(+ : bins[0 : size]) private(scratch)
  for (int i = 0; i < 100; i++) bins[i % 4] += scratch[i % 2] = 1;
#pragma omp teams distribute parallel for simd collapse(2) lastprivate(row, column)
  for (row = 0; row < 10; row++)
    for (column = 0; column < 10; column++) cells[10 * row + column] = 1;
  printf("%d %d %d %d\n", first, bins[0], row, column);
}
