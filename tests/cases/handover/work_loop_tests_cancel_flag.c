// expect: race
// Nobody writes `interrupted`, and the loop waits for nothing. Only the unrelated statistics lock orders the two writes.
#include <cilk/cilk.h>
#include <pthread.h>
#include <signal.h>
long table[1024], result, stats;
volatile sig_atomic_t interrupted;
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
void count(void) { pthread_mutex_lock(&m); stats++; pthread_mutex_unlock(&m); }
__attribute__((noinline)) void step(long i) { table[i & 1023] += i; }
void child(void) {
  result = 1; // race: result
  count();
}
int main(void) {
  cilk_spawn child();
  for (long i = 0; i < 400000; i++) {
    if (interrupted) break;
    step(i);
  }
  count();
  result = 2; // race: result
  cilk_sync;
}
