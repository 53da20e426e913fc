// expect: race
// stdout: 42
// The flag is relaxed. Only the unrelated lock orders the two, and the reader may pass it first.
#include <cilk/cilk.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
int data, seen[4], stats;
atomic_int ready;
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
void count(void) { pthread_mutex_lock(&m); stats++; pthread_mutex_unlock(&m); }
void writer(void) {
  data = 42; // race: data
  count();
  atomic_store_explicit(&ready, 1, memory_order_relaxed);
}
void reader(void) {
  count();
  if (atomic_load_explicit(&ready, memory_order_relaxed))
    cilk_for (int i = 0; i < 4; i++) seen[i] = data; // race: data
}
int main(void) {
  cilk_spawn writer();
  reader();
  cilk_sync;
  printf("%d\n", seen[0]);
}
