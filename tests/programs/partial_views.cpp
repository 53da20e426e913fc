// A scalar reducer's view may hold only part of its value, which must be neither kept nor discarded.
// RUN: spawnsan-c++ -O2 %s -o %t
// RUN: exits 67 spawnsan check -- %t wrong 2>&1 | FileCheck %s
// RUN: spawnsan check -- %t
#include <cilk/cilk.h>
#include <cilk/holder.h>
#include <cilk/opadd_reducer.h>
#include <cstdio>

static void zero(void *view) { *static_cast<int *>(view) = 0; }
static void either(void *left, void *right) { *static_cast<int *>(left) |= *static_cast<int *>(right); }
static void larger(void *left, void *right) {
  if (*static_cast<int *>(right) > *static_cast<int *>(left)) *static_cast<int *>(left) = *static_cast<int *>(right);
}
static void keepLeft(void *left, void *right);

static cilk::opadd_reducer<long> total;
static long results[100];

static void count() { total += 5; }

static void wrong() {
  cilk_spawn count();
  // CHECK-DAG: a reducer is read at {{.*}}partial_views.cpp:[[@LINE+1]] before the sync
  results[0] = total;
  // CHECK-DAG: a reducer is read at {{.*}}:[[@LINE+1]] before
  const long twice = 2 * total;
  cilk_sync;
  std::printf("%ld\n", twice);

  // CHECK-DAG: a reducer is read at {{.*}}:[[@LINE+1]] before
  cilk_for (int i = 0; i < 100; i++) results[i] = total++;

  cilk_for (int i = 0; i < 100; i++) {
    total += i;
    // CHECK-DAG: a reducer is overwritten at {{.*}}:[[@LINE+1]] before
    if (i == 50) total = 0;
  }

  int cilk_reducer(zero, larger) most = 0;
  cilk_spawn { most = 9; }
  // CHECK-DAG: a reducer is overwritten at {{.*}}:[[@LINE+1]] before
  most = 3;
  cilk_sync;
}

static void right() {
  int cilk_reducer(zero, either) found = 0;
  int cilk_reducer(zero, larger) most = 0;
  int cilk_reducer(zero, keepLeft) scratch = 0;
  cilk::holder<long> held = 0;
  cilk_for (int i = 0; i < 100; i++) {
    if (i % 7 == 3) found = 1;
    if (const int before = most; 100 - i > before) most = 100 - i;
    const long sum = total + i;
    total = sum;
    scratch = i;
    held = 2 * i;
    cilk::opadd_reducer<int> inner = 0;
    cilk_for (int j = 0; j < 3; j++) inner += j;
    results[i] = scratch + held + inner;
  }
  results[0] = total + found + most;
  total = 0;
}

static void keepLeft(void *, void *) {}

int main(int argc, char **) { argc > 1 ? wrong() : right(); }
