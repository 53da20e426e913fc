// The loop's registers repeat, but its counter does not, so it is no endless wait.
// expect: race
// flags: -pthread
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static atomic_int is_ready, attempts;
static int data;

static void *produce(void *unused) {
  data = 1; // race: data
  is_ready = 1;
  return unused;
}

int main(void) {
  pthread_t producer;
  pthread_create(&producer, NULL, produce, NULL);
  while (!is_ready && ++attempts < 500) sched_yield();
  data++; // race: data
  pthread_join(producer, NULL);
}
