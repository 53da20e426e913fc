// A loop with per-thread slots reads, appends to a file and prints. Its trials repeat none of that.
// RUN: spawnsan-cc -fopenmp %s -o %t && rm -f %t.log
// RUN: echo 40 | spawnsan check -- %t %t.log > %t.out 2> %t.err
// RUN: FileCheck %s < %t.err
// RUN: echo done | diff - %t.out
// RUN: test "$(wc -l < %t.log)" = 40
// CHECK: SpawnSan: clean
// CHECK: doubt{{s?}} excused
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

long *slots;

__attribute__((noinline)) void add(long **table, int owner, long amount) { (*table)[owner] += amount; }

int main(int argc, char **argv) {
  int rounds;
  if (argc != 2 || scanf("%d", &rounds) != 1) return 1;
  slots = calloc(omp_get_max_threads(), sizeof *slots);
  FILE *log = fopen(argv[1], "a");
  setbuf(log, NULL);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < rounds; i++) {
    add(&slots, omp_get_thread_num(), i);
    fputs("line\n", log);
  }
  puts("done");
}
