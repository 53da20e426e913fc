// A loop that steps one index or the other ends by itself, so it makes no call that would keep its checks inside it.
// RUN: spawnsan-cc -fopenmp -O2 -S -emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @merge(
// CHECK-NOT: @__spawnsan_poll
void merge(int *out, const int *a, const int *b, long n) {
  for (long i = 0, j = 0; i < n && j < n;) *out++ = a[i] < b[j] ? a[i++] : b[j++];
}

// CHECK-LABEL: @drain(
// CHECK: @__spawnsan_poll
void drain(int *out, const int *ready, long n) {
  for (long i = 0; i < n;) {
    *out = 0;
    if (ready[i]) i++;
  }
}
