// RUN: spawnsan-cc -fopenmp -O1 %s -o %t
// RUN: env OMP_CANCELLATION=true spawnsan check -- %t | FileCheck %s
// RUN: env OMP_CANCELLATION=true exits 66 spawnsan check -- %t two-finders
#include <stdio.h>

int found, after, visits[8];

int main(int argc, char **argv) {
  // Only cancellation ends these loops in time.
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (long i = 0; i < 1L << 50; i++) {
#pragma omp cancellation point for
      if (i == 8 || (argc > 1 && i == 9)) {
        found = i;
#pragma omp cancel for
      }
    }
#pragma omp for schedule(static, 2)
    for (long i = 0; i < 1L << 50; i++) {
#pragma omp cancel for if (i == 3)
#pragma omp cancellation point for
    }
#pragma omp for
    for (int i = 0; i < 8; i++) visits[i]++;
  }

#pragma omp parallel
  {
    int cancels = 0;
#pragma omp master
    cancels = 1;
    if (cancels) {
#pragma omp cancel parallel
    }
#pragma omp barrier
    after = 1;
  }

#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
  {
#pragma omp task
    {
#pragma omp cancel taskgroup
      after = 2;
    }
#pragma omp task
    for (;;) {
#pragma omp cancellation point taskgroup
    }
  }
  // CHECK: found 8, after 0, visits 1 1
  printf("found %d, after %d, visits %d %d\n", found, after, visits[0], visits[7]);
}
