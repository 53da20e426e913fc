// Members and tasks that wait for each other, in any order, come to a clean end.
// RUN: spawnsan-cc -fopenmp -O1 -Werror %s -o %t
// RUN: spawnsan check -- %t waiter-first | FileCheck %s
// RUN: spawnsan check -- %t waiter-last | FileCheck %s
// RUN: spawnsan check -- %t waiting-task | FileCheck %s
// RUN: spawnsan check -- %t poller-first | FileCheck %s
// RUN: spawnsan check -- %t poller-last | FileCheck %s
// RUN: spawnsan check -- %t polling-task | FileCheck %s
// RUN: spawnsan check -- %t signal | FileCheck %s
// CHECK: got 42
// RUN: spawnsan check -- %t doacross | FileCheck %s --check-prefix=DOACROSS
// DOACROSS: got 3431
// RUN: spawnsan check -- %t detach
// RUN: spawnsan check -- %t semaphore
// RUN: spawnsan check -- %t orphan
// RUN: spawnsan check -- %t opaque
#include <omp.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int flag, data, cells[8][8];

static void produce(void) {
  data = 42;
#pragma omp atomic write release
  flag = 1;
}

static void consume(void) {
  for (int seen = 0; !seen;) {
#pragma omp atomic read acquire
    seen = flag;
  }
  printf("got %d\n", data);
}

static void handOver(int waiter, void (*wait)(void)) {
#pragma omp parallel num_threads(2)
  omp_get_thread_num() == waiter ? wait() : produce();
}

static void waitInTask(void (*wait)(void)) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    wait();
    produce();
  }
}

static int isReady(void) {
  int seen;
#pragma omp atomic read acquire
  seen = flag;
  return seen;
}

static void pollAndConsume(void) {
  while (!isReady()) usleep(100);
  printf("got %d\n", data);
}

static void doacross(void) {
#pragma omp parallel for ordered(2)
  for (int i = 1; i < 8; i++)
    for (int j = 1; j < 8; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      cells[i][j] = cells[i - 1][j] + cells[i][j - 1] + 1;
#pragma omp ordered depend(source)
    }
  printf("got %d\n", cells[7][7]);
}

static void detach(void) {
  omp_event_handle_t event;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task detach(event) depend(out : data)
    {}
    data = 1;
    omp_fulfill_event(event);
#pragma omp task depend(in : data)
    data++;
  }
}

static void signalByLock(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 1) omp_set_lock(&lock);
#pragma omp barrier
    if (omp_get_thread_num() == 1) {
      data = 42;
      omp_unset_lock(&lock);
    } else {
      omp_set_lock(&lock);
      omp_unset_lock(&lock);
      printf("got %d\n", data);
    }
  }
}

static void blockInKernel(void) {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
#pragma omp parallel num_threads(2)
  omp_get_thread_num() == 0 ? sem_wait(&semaphore) : sem_post(&semaphore);
}


static void orphan(void) {
#pragma omp task
  data++;
  data++;
}

static void pollThroughPointer(void) {
  int (*volatile query)(void) = isReady;
  while (!query()) usleep(1000);
}

int main(int argc, char **argv) {
  const char *name = argv[argc - 1];
  if (!strcmp(name, "waiter-first")) handOver(0, consume);
  if (!strcmp(name, "waiter-last")) handOver(1, consume);
  if (!strcmp(name, "waiting-task")) waitInTask(consume);
  if (!strcmp(name, "poller-first")) handOver(0, pollAndConsume);
  if (!strcmp(name, "poller-last")) handOver(1, pollAndConsume);
  if (!strcmp(name, "polling-task")) waitInTask(pollAndConsume);
  if (!strcmp(name, "doacross")) doacross();
  if (!strcmp(name, "detach")) detach();
  if (!strcmp(name, "signal")) signalByLock();
  if (!strcmp(name, "semaphore")) blockInKernel();
  if (!strcmp(name, "orphan")) orphan();
  if (!strcmp(name, "opaque")) handOver(0, pollThroughPointer);
}
