// A lock of nothing but loads and stores.
// expect: clean
// flags: -pthread
#include <pthread.h>
#include <stdatomic.h>

static atomic_int wants[2], turn;
static long count;

static void *add(void *given) {
  const long me = (long)given, other = 1 - me;
  wants[me] = 1;
  turn = other;
  while (wants[other] && turn == other) {}
  count++;
  wants[me] = 0;
  return NULL;
}

int main(void) {
  pthread_t threads[2];
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, add, (void *)i);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
