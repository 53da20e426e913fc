// A taskloop's tasks run as twins. If it gathers, its reads go unchecked where nothing else is parallel to it.
// RUN: rules-used %s -fopenmp | grep 'in the region' | uniq | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: spawnsan-cc -O2 -fopenmp %s -o %t
// RUN: %t apart
// RUN: for case in gathered next-task sibling member; do exits 66 %t $case || exit; done
#include <stddef.h>
#include <string.h>

enum { kCount = 100 };

__attribute__((noinline)) void add(double *to, const double *beside, const double *from, const int *which) {
#pragma omp taskloop num_tasks(2) // CHECK: [[@LINE+1]]: {{.*}}
  for (size_t i = 0; i < kCount; i++) to[i] = beside[i] + from[which[i]];
}

double a[2 * kCount], b[kCount];
int zeros[kCount], last[kCount];

int main(int argc, char **argv) {
#define IS(name) (argc > 1 && strcmp(argv[1], name) == 0)
  for (int i = 0; i < kCount; i++) last[i] = kCount - 1;
#pragma omp parallel
#pragma omp single
  {
    if (IS("apart")) add(a, b, b, zeros);
    if (IS("gathered")) add(a, b, a, last);
    if (IS("next-task")) add(a, a + kCount / 2, b, zeros);
    if (IS("sibling")) {
#pragma omp task
      b[0] = 1;
      add(a, b, b, zeros);
    }
  }
  if (IS("member")) {
#pragma omp parallel
    {
#pragma omp single nowait
      add(a, b, b, zeros);
#pragma omp master
      b[0] = 1;
    }
  }
}
