// RUN: spawnsan-cc -fopenmp %s -o %t
// RUN: spawnsan check -- %t 2>&1 | FileCheck %s -DTEAM=4 -DINNER=4
// RUN: env OMP_NUM_THREADS=1 %t | FileCheck %s -DTEAM=4 -DINNER=4
// RUN: env OMP_NUM_THREADS=' 5, 3' %t | FileCheck %s -DTEAM=5 -DINNER=3
// RUN: env OMP_NUM_THREADS=3 OMP_MAX_ACTIVE_LEVELS=1 %t | FileCheck %s -DTEAM=3 -DINNER=1
// RUN: env OMP_NUM_THREADS=many spawnsan check -- %t 2>&1 | FileCheck %s --check-prefixes=CHECK,BAD -DTEAM=4 -DINNER=4
// CHECK: team of [[TEAM]], inner team of [[INNER]]
// RUN: env OMP_NUM_THREADS=2,3 spawnsan check -- %t 2>&1 | FileCheck %s --check-prefix=SIZES
// SIZES: OpenMP teams had 2 to 3 threads
// BAD: an OMP_ environment variable has an invalid value

// Reductions are in order even when locks excuse nothing.
// RUN: spawnsan check --strict -- %t

// The other modes use libomp.
// RUN: spawnsan-cc -fspawnsan=parallel -fopenmp %s -o %t.parallel
// RUN: env OMP_NUM_THREADS=3 %t.parallel | FileCheck %s -DTEAM=3 -DINNER=1
#include <omp.h>
#include <stdio.h>

int main(void) {
  int team = 0, inner = 0;
#pragma omp parallel reduction(+ : team)
  {
    team++;
#pragma omp master
#pragma omp parallel reduction(+ : inner)
    inner++;
  }
  printf("team of %d, inner team of %d\n", team, inner);
}
