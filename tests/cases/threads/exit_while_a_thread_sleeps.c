// What the detached thread does after its sleep never runs, so it cannot be vouched for.
// expect: incomplete
// flags: -pthread
#include <pthread.h>
#include <unistd.h>

int state;

static void *later(void *unused) {
  sleep(60);
  state = 1;
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, later, NULL);
  pthread_detach(thread);
  state = 2;
}
