// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: exits 66 spawnsan witness %s 2>&1 | FileCheck %s
// CHECK: ]: changes the result
// CHECK: stderr differs from line 1:
#include <cilk/cilk.h>
#include <stdio.h>

int main(void) {
  int total = 0;
  cilk_for (int i = 1; i <= 2; i++) total += i;
  fprintf(stderr, "total %d\n", total);
}
