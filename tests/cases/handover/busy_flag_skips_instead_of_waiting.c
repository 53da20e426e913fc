// Nobody waits here, but two threads can still both find a flag clear. One is tested and set under a lock, but not at once.
// expect: race
// flags: -pthread
#include <pthread.h>
#include <stdatomic.h>

static atomic_int is_flushing, sweepers;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int is_compacting;
static long flushes, sweeps, compactions;

static int is_free(void) {
  pthread_mutex_lock(&lock);
  const int answer = !is_compacting;
  pthread_mutex_unlock(&lock);
  return answer;
}

static void set_compacting(int value) {
  pthread_mutex_lock(&lock);
  is_compacting = value;
  pthread_mutex_unlock(&lock);
}

static void *tidy(void *unused) {
  if (!is_flushing) {
    is_flushing = 1;
    flushes++; // race: flushes
    is_flushing = 0;
  }
  if (sweepers == 0) {
    sweepers++;
    sweeps++; // race: sweeps
    sweepers--;
  }
  if (is_free()) {
    set_compacting(1);
    compactions++; // race: compactions
    set_compacting(0);
  }
  return unused;
}

int main(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, tidy, NULL);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
