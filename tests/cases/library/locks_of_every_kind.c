// Spin locks, C11 mutexes, recursive, tried and hand-written locks protect; a failed attempt and a thread-local lock do not.
// expect: race
// flags: -pthread
#include <cilk/cilk.h>
#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>

static pthread_spinlock_t spin;
static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
static mtx_t recursive;
static once_flag once = ONCE_FLAG_INIT;
static atomic_flag flag = ATOMIC_FLAG_INIT;
static int spun, nested, step, flagged, owned, unprotected;

static void set_step(void) { step = 1; }

int main(void) {
  pthread_spin_init(&spin, 0);
  mtx_init(&recursive, mtx_plain | mtx_recursive);
  pthread_mutex_lock(&busy);
  cilk_for (int i = 0; i < 4; i++) {
    call_once(&once, set_step);
    while (pthread_spin_trylock(&spin) != 0) {}
    spun += step;
    pthread_spin_unlock(&spin);

    mtx_lock(&recursive);
    mtx_lock(&recursive);
    mtx_unlock(&recursive);
    nested++;
    mtx_unlock(&recursive);

    while (atomic_flag_test_and_set(&flag)) {}
    flagged++;
    atomic_flag_clear(&flag);

    pthread_mutex_lock(&own);
    owned++; // race: owned
    pthread_mutex_unlock(&own);

    if (pthread_mutex_trylock(&busy) != 0) unprotected++; // race: unprotected
  }
  pthread_mutex_unlock(&busy);
  return 0;
}
