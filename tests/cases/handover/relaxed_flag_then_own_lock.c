// expect: race
// flags: -pthread
// stdout: 42
// The flag is relaxed. Only the unrelated counter orders the two, and the reader may pass it first.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
int data, seen; long own;
atomic_int ready, progress;
pthread_mutex_t mine = PTHREAD_MUTEX_INITIALIZER;
void *writer(void *p) {
  data = 42; // race: data
  atomic_fetch_add(&progress, 1);
  atomic_store_explicit(&ready, 1, memory_order_relaxed);
  return p;
}
void *reader(void *p) {
  atomic_fetch_add(&progress, 1);
  while (!atomic_load_explicit(&ready, memory_order_relaxed)) {}
  for (int i = 0; i < 2; i++) { pthread_mutex_lock(&mine); own += i; pthread_mutex_unlock(&mine); }
  seen = data; // race: data
  return p;
}
int main(void) {
  pthread_t a, b;
  pthread_create(&a, 0, writer, 0);
  pthread_create(&b, 0, reader, 0);
  pthread_join(a, 0); pthread_join(b, 0);
  printf("%d\n", seen);
}
