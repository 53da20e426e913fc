// One worker of the pool draws both tasks, but two could have.
// RUN: spawnsan-cc -pthread %s -o %t
// RUN: exits 66 spawnsan check -- %t 2>&1 | FileCheck %s
// CHECK: race on global variable 'last'
// CHECK: 1 race found
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int next, last, squares[6];

static void *serve(void *unused) {
  for (;;) {
    pthread_mutex_lock(&mutex);
    const int task = next++;
    pthread_mutex_unlock(&mutex);
    if (task >= 6) return NULL;
    squares[task] = task * task;
    if (task >= 4) last = task;
  }
}

int main(void) {
  pthread_t workers[2];
  for (int i = 0; i < 2; i++) pthread_create(&workers[i], NULL, serve, NULL);
  for (int i = 0; i < 2; i++) pthread_join(workers[i], NULL);
  return last + squares[0] < 0;
}
