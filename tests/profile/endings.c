// However a program ends, the report says what it can vouch for.
// RUN: spawnsan-cc -fspawnsan=profile -O2 %s -o %t
// RUN: exits 3 spawnsan profile -- %t exit 2>&1 | FileCheck %s --check-prefixes=LEFT,STATUS
// RUN: spawnsan profile -- %t longjmp 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: note: the program left a spawn
// STATUS: note: the program exited with status 3
// RUN: exits 134 spawnsan profile -- %t abort 2>&1 | grep 'a profiled process left no result'
// RUN: exits 67 spawnsan profile -- %t _exit 2>&1 | grep 'a profiled process left no result'
// RUN: spawnsan profile -- %t thread 2>&1 | FileCheck %s --check-prefix=THREAD --implicit-check-not='not measured'
// THREAD: {{[Pp]}}arallelism
// RUN: spawnsan profile --json %t.json -- %t fork
// RUN: json-holds %t.json 'not notes' 'sum(getattr(spawn, "children", 0) for spawn in spawns) == 1'
// RUN: exits 68 spawnsan profile --min-parallelism 1.5 -- %t 2>&1 | grep 'nothing was spawned'

// RUN: exits 67 spawnsan profile -- true 2>&1 | grep 'no profiled process ran'
// RUN: exits 2 spawnsan profile 2>&1 | grep 'name the source files'
// RUN: exits 2 spawnsan profile --jsno 2>&1 | grep "'--jsno' is not an option"
// RUN: exits 2 spawnsan profile --min-parallelism lots -- %t
// RUN: exits 2 spawnsan profile --csv %t -- %t 2>&1 | grep 'looks like an input'
// RUN: exits 2 spawnsan profile --csv %t.json --json %t.json -- %t 2>&1 | grep 'named twice'
#include <cilk/cilk.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf back;
static volatile int cells[5000];

static void *fill(void *unused) {
  cilk_for (int i = 0; i < 5000; i++) cells[i] = i;
  return unused;
}

static void end(const char *how) {
  pthread_t thread;
  if (strcmp(how, "exit") == 0) exit(3);
  if (strcmp(how, "_exit") == 0) _exit(0);
  if (strcmp(how, "abort") == 0) abort();
  if (strcmp(how, "longjmp") == 0) longjmp(back, 1);
  if (strcmp(how, "fork") == 0 && fork() != 0) wait(NULL);
  if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, fill, NULL) == 0) pthread_join(thread, NULL);
}

static void spawnEnd(const char *how) { cilk_spawn end(how); }

int main(int argc, char **argv) {
  if (setjmp(back) != 0)
    fill(NULL);
  else if (argc > 1)
    spawnEnd(argv[1]);
}
