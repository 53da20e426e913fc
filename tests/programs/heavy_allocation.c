// However much parallel code allocates and frees, the run is clean and stays small.
// RUN: spawnsan-cc -O2 %s -o %t
// RUN: (ulimit -v 4000000; spawnsan check -- %t temporaries)
// RUN: spawnsan check -- %t counted
// RUN: spawnsan check -- %t among_the_living
// RUN: spawnsan check -- %t handed_down
// RUN: spawnsan check -- %t mapped
// RUN: spawnsan check -- %t grown
#include <cilk/cilk.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

static atomic_int count;

static long *make(size_t size) {
  long *block = malloc(size);
  block[0] = block[size / sizeof *block - 1] = 1;
  return block;
}

static void temporary(size_t size) {
  long *block = make(size);
  cilk_spawn block[0]++;
  cilk_sync;
  free(block);
}

// Any block that is live during an atomic write may have been published by it.
static void counted(size_t size) {
  long *block = make(size);
  count++;
  free(block);
}

static void mapped(size_t size) {
  char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pages[0] = 1;
  count++;
  munmap(pages, size);
}

static int moves_while_growing(int length) {
  int *list = NULL, moves = 0;
  for (int i = 0; i < length; i++) {
    int *const before = list;
    list = realloc(list, (i + 1) * sizeof *list);
    list[i] = i;
    moves += list != before;
  }
  free(list);
  return moves;
}

static size_t size_for(int i) { return i % 500 == 0 ? 1 << 20 : 1000; }

int main(int argc, char **argv) {
  enum { BLOCKS = 400000 };
  if (strcmp(argv[1], "temporaries") == 0) cilk_for (int i = 0; i < BLOCKS; i++) temporary(8 * size_for(i));
  if (strcmp(argv[1], "counted") == 0) cilk_for (int i = 0; i < BLOCKS; i++) counted(size_for(i));
  if (strcmp(argv[1], "among_the_living") == 0)
    cilk_for (int i = 0; i < BLOCKS / 2; i++) {
      counted(1000);
      if (i % 10 == 0) make(16);
    }
  if (strcmp(argv[1], "handed_down") == 0)
    for (int i = 0; i < BLOCKS; i++) cilk_spawn free(make(size_for(i)));
  if (strcmp(argv[1], "mapped") == 0) cilk_for (int i = 0; i < 3000; i++) mapped(1 << 20);
  if (strcmp(argv[1], "grown") == 0) cilk_for (int i = 0; i < 2; i++) if (moves_while_growing(100000) > 5000) abort();
  cilk_sync;
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("peak: %ld MB\n", usage.ru_maxrss >> 10);
  return usage.ru_maxrss > 250 << 10;
}
