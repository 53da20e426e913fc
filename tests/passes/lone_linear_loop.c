// The one loop of a region needs no checks at all, if its addresses are linear and no two chunks meet.
// RUN: rules-used %s -fopenmp | grep 'in the region' | uniq | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: spawnsan-cc -O2 -fopenmp %s -o %t
// RUN: %t apart
// RUN: for case in next-chunk read-before read-after carried nested later; do exits 66 %t $case || exit; done
#include <string.h>

#define APART __attribute__((noinline))
enum { kCount = 100 };
double a[2 * kCount], b[kCount];

APART void copy(double *to, const double *from) {
#pragma omp parallel for firstprivate(to, from) // CHECK: [[@LINE+1]]: {{.*}}
  for (int i = 0; i < kCount; i++) to[i] = from[i] + 1;
}

APART void fill(double *to, const double *before, const double *after) {
#pragma omp parallel firstprivate(to, before, after)
  {
    const double value = *before;
#pragma omp for nowait // CHECK: [[@LINE+1]]: {{.*}}
    for (int i = 0; i < kCount; i++) to[i] = value;
    const double unused = *after;
  }
}

APART void append(double *to) {
#pragma omp parallel for firstprivate(to) schedule(static, kCount / 2)
  for (int i = 0; i < kCount; i++) *to++ = i;
}

int main(int argc, char **argv) {
#define IS(name) (argc > 1 && strcmp(argv[1], name) == 0)
  copy(a, b);
  fill(a, b, b);
  if (IS("next-chunk")) copy(a, a + kCount / 2);
  if (IS("read-before")) fill(a, a, b);
  if (IS("read-after")) fill(a, b, a + kCount - 1);
  if (IS("carried")) append(a);
  if (IS("nested")) {
#pragma omp parallel num_threads(2)
    copy(a, b);
  }
  if (IS("later")) {
#pragma omp parallel num_threads(2)
    a[0] = 1;
  }
}
