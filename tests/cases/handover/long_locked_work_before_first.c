// expect: race
// The child takes a lock of its own many times, then writes. Only the unrelated statistics lock orders the two writes.
#include <cilk/cilk.h>
#include <pthread.h>
long table[1024], result, stats, scale = 1;
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER, m2 = PTHREAD_MUTEX_INITIALIZER;
void count(void) { pthread_mutex_lock(&m); stats++; pthread_mutex_unlock(&m); }
void child(void) {
  for (long i = 0; i < 70000; i++) {
    pthread_mutex_lock(&m2); long s = scale++; pthread_mutex_unlock(&m2);
    table[i & 1023] += s;
  }
  result = 1; // race: result
  count();
}
int main(void) {
  cilk_spawn child();
  count();
  result = 2; // race: result
  cilk_sync;
}
