// expect: clean
// flags: -fopenmp
// stdout: 4950 4950
#include <omp.h>
#include <stdio.h>

static int by_team[4], by_chunk[4];

int main(void) {
#pragma omp teams num_teams(4)
  {
    int sum = 0;
#pragma omp distribute parallel for
    for (int i = 0; i < 100; i++) {
#pragma omp critical
      sum += i;
    }
    by_team[omp_get_team_num()] = sum;
  }
#pragma omp teams distribute parallel for num_teams(4) dist_schedule(static, 25)
  for (int i = 0; i < 100; i++) {
#pragma omp critical
    by_chunk[i / 25] += i;
  }
  printf("%d %d\n", by_team[0] + by_team[1] + by_team[2] + by_team[3],
         by_chunk[0] + by_chunk[1] + by_chunk[2] + by_chunk[3]);
}
