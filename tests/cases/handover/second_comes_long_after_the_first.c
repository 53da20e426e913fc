// Only a progress counter orders each pair, and much work lies between the two accesses.
// expect: race
#include <cilk/cilk.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

atomic_int progress;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int written, wasRead, behindLock, visits, sums[2], scratch[100000];
char *block, rows[64][64];

__attribute__((noinline)) static void step(int i) { scratch[i] += i; }
static void work(void) { cilk_for (int i = 0; i < 100000; i++) step(i); }

static void early(int *local) {
  written = 1;          // race: written
  sums[0] = wasRead;    // race: wasRead
  sums[0] += block[40]; // race: block
  *local = 1;           // race: local
  memset(rows[20], 1, sizeof rows[20]); // race: rows
  atomic_fetch_add(&progress, 1);
}

static void late(int *local) {
  work();
  atomic_fetch_add(&progress, 1);
  sums[1] = written; // race: written
  wasRead = 2;       // race: wasRead
  free(block);       // race: block
  *local = 2;        // race: local
  for (int row = 0; row < 64; row++) sums[1] += rows[row][7]; // race: rows
}

static void writeUnderLock(void) {
  pthread_mutex_lock(&lock);
  behindLock = 1; // race: behindLock
  pthread_mutex_unlock(&lock);
}

static void readAfterLock(void) {
  work();
  pthread_mutex_lock(&lock);
  visits++;
  pthread_mutex_unlock(&lock);
  sums[1] = behindLock; // race: behindLock
}

int main(void) {
  int local;
  block = calloc(100, 1);
  cilk_spawn early(&local);
  late(&local);
  cilk_sync;
  cilk_spawn writeUnderLock();
  readAfterLock();
  cilk_sync;
}
