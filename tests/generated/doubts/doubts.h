// What the programs of compare_doubts.py use.
#include <cilk/cilk.h>
#include <cilk/cilk_api.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { CELLS = 8, MOST_ACCESSES = 64 };

// The address that each access used, by unit, access and subscript.
static uintptr_t record[CELLS][MOST_ACCESSES][CELLS];

// The checker sees nothing of this: it is a plain store, and not checked.
static __attribute__((noinline, no_sanitize("thread"))) void ran(int unit, int access, int index, uintptr_t address) {
  record[unit][access][index] = address;
}

// Starts the line of an access.
#define RAN(access, index, place) ran(unit, access, index, (uintptr_t)&(place))

static __attribute__((noinline, no_sanitize("thread"))) void print_record(void) {
  for (int unit = 0; unit < CELLS; unit++)
    for (int access = 0; access < MOST_ACCESSES; access++)
      for (int index = 0; index < CELLS; index++)
        if (record[unit][access][index]) printf("%d %d %d %lu\n", unit, access, index, record[unit][access][index]);
  puts("end");
}

// Hides from the compiler where a block comes from.
static __attribute__((noinline)) void *allocate(size_t size) {
  void *block = calloc(1, size);
  if (!block) abort();
  return block;
}
