// With the two stores in this order, each thread can take the other's turn for its own.
// expect: race
// flags: -pthread
#include <pthread.h>
#include <stdatomic.h>

static atomic_int wants[2], turn;
static long count;

static void *add(void *given) {
  const long me = (long)given, other = 1 - me;
  turn = other;
  wants[me] = 1;
  while (wants[other] && turn == other) {}
  count++; // race: count
  wants[me] = 0;
  return NULL;
}

int main(void) {
  pthread_t threads[2];
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, add, (void *)i);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
