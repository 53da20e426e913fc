// RUN: spawnsan-cc -O1 -pthread %s -o %t
// RUN: exits 67 spawnsan check -- %t fibers 2>&1 | FileCheck %s --check-prefix=FIBERS
// FIBERS: switched stacks
// RUN: exits 67 spawnsan check -- %t handler 2>&1 | FileCheck %s --check-prefix=HANDLER
// HANDLER: a signal handler did not return
// RUN: spawnsan check -- %t threads
// RUN: spawnsan check -- %t jump
// RUN: exits 67 spawnsan check -- %t leave_loop 2>&1 | FileCheck %s --check-prefix=JUMP
// RUN: exits 67 spawnsan check -- %t leave_continuation 2>&1 | FileCheck %s --check-prefix=JUMP
// JUMP: by longjmp
// RUN: (ulimit -s 16000; exits 139 spawnsan check -- %t depth) 2>&1 | FileCheck %s --check-prefix=DEPTH
// DEPTH: warning: the stack overflowed
// RUN: spawnsan check -- %t quiet_fork
// RUN: exits 66 spawnsan check -- %t racy_fork
// RUN: (ulimit -v 2000000; exits 66 spawnsan check -- %t memory) 2>&1 | FileCheck %s --check-prefixes=RACE,MEMORY
// RUN: (ulimit -v 100000; exits 67 %t memory) 2>&1 | FileCheck %s --check-prefix=MEMORY
// RACE-DAG: 'raced'
// MEMORY-DAG: ran out of memory or address space
#include <cilk/cilk.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

int raced;
static ucontext_t home, fiber;
static sigjmp_buf landing;

static void race(void) { cilk_for (int i = 0; i < 2; i++) raced = i; }

static void *work(void *result) {
  for (int round = 0; round < 1000; round++) {
    int *cells = malloc(16 * sizeof *cells);
    cilk_for (int i = 0; i < 16; i++) cells[i] = i;
    free(cells);
  }
  return result;
}

static void yield_in_a_loop(void) { cilk_for (int i = 0; i < 4; i++) swapcontext(&fiber, &home); }

static void run_fiber(void) {
  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &home;
  makecontext(&fiber, yield_in_a_loop, 0);
  cilk_for (int i = 0; i < 5; i++) swapcontext(&home, &fiber);
}

static void jump(int value) { siglongjmp(landing, value); }

static void jump_within_child(void) {
  jmp_buf here;
  if (setjmp(here) == 0) longjmp(here, 1);
}

static void jump_from_continuation(void) {
  cilk_spawn work(NULL);
  jump(1);
}

static void descend(void) {
  cilk_spawn descend();
}

static void in_new_process(int races) {
  if (fork() == 0) {
    races ? race() : (void)work(NULL);
    _exit(0);
  }
  wait(NULL);
}

int main(int argc, char **argv) {
  work(NULL);
  if (strcmp(argv[1], "fibers") == 0) run_fiber();
  if (strcmp(argv[1], "handler") == 0 && signal(SIGALRM, jump) != SIG_ERR && sigsetjmp(landing, 1) == 0)
    for (ualarm(1000, 0);;) pause();
  if (strcmp(argv[1], "threads") == 0) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  }
  if (strcmp(argv[1], "jump") == 0) cilk_for (int i = 0; i < 4; i++) jump_within_child();
  if (strcmp(argv[1], "leave_loop") == 0 && sigsetjmp(landing, 0) == 0) cilk_for (int i = 0; i < 4; i++) jump(1);
  if (strcmp(argv[1], "leave_continuation") == 0 && sigsetjmp(landing, 0) == 0) jump_from_continuation();
  if (strcmp(argv[1], "depth") == 0) descend();
  if (strstr(argv[1], "fork")) cilk_for (int i = 0; i < 2; i++) in_new_process(argv[1][0] == 'r');
  if (strcmp(argv[1], "memory") == 0) {
    race();
    char *large = malloc(1 << 29);
    // With a plain index the loop is proved to have no race, and needs no shadow.
    cilk_for (int i = 0; i < 1 << 29; i += 1 << 20) large[i ^ raced] = 1;
  }
  work(NULL);
  return 0;
}
