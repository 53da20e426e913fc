// Threads end in every way, are joined out of order, meet at a barrier, and leave an idle one behind.
// expect: clean
// stdout: results=1,2,3 destroyed=3 cleaned=1 seen=3,3 later=200
// flags: -pthread
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>

static pthread_key_t key;
static atomic_int destroyed;
static int cleaned, parts[2], seen[2], later;
static pthread_barrier_t barrier;
static _Thread_local int calls;

static void destroy(void *value) { destroyed += value != NULL; }
static void clean(void *flag) { *(int *)flag = 1; }

static void *meet(void *number) {
  const long own = (long)number;
  pthread_setspecific(key, &key);
  parts[own] = own + 1;
  pthread_barrier_wait(&barrier);
  seen[own] = parts[0] + parts[1];
  if (own == 0) return (void *)1;
  pthread_cleanup_push(clean, &cleaned);
  pthread_exit((void *)2);
  pthread_cleanup_pop(0);
}

static int leave(void *unused) {
  pthread_setspecific(key, &key);
  thrd_exit(3);
}

static void *count(void *unused) {
  later += ++calls;
  return NULL;
}

static void *idle(void *unused) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  for (;;) pthread_cond_wait(&never, &mutex);
}

int main(void) {
  pthread_t threads[2], other;
  thrd_t third;
  void *results[2];
  int result;
  pthread_key_create(&key, destroy);
  pthread_barrier_init(&barrier, NULL, 2);
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, meet, (void *)i);
  thrd_create(&third, leave, NULL);
  pthread_join(threads[1], &results[1]);
  thrd_join(third, &result);
  pthread_join(threads[0], &results[0]);
  for (int i = 0; i < 200; i++) {
    pthread_create(&other, NULL, count, NULL);
    pthread_join(other, NULL);
  }
  pthread_create(&other, NULL, idle, NULL);
  pthread_detach(other);
  printf("results=%ld,%ld,%d destroyed=%d cleaned=%d seen=%d,%d later=%d\n", (long)results[0], (long)results[1], result,
         destroyed, cleaned, seen[0], seen[1], later);
}
