// The new thread may get the lock between the two sections of the first.
// expect: race
// flags: -pthread
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int data;

static void *start(void *unused) {
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  data++; // race: data
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_mutex_lock(&lock);
  pthread_create(&thread, NULL, start, NULL);
  pthread_mutex_unlock(&lock);
  pthread_mutex_lock(&lock);
  data++; // race: data
  pthread_mutex_unlock(&lock);
  pthread_join(thread, NULL);
}
