// A task counts as awaited if one unchanging condition guards both it and a taskwait. Otherwise its reads are
// kept beside those of tasks that may be joined earlier.
// RUN: for level in 0 2; do spawnsan-cc -O$level -fopenmp %s -o %t && %t same && %t changed-apart || exit; \
// RUN:   for case in changed other; do exits 66 %t $case || exit; done; done
#include <string.h>

int data[64], apart[64];

static void look(const int *from) {
  volatile int sum = 0;
  for (int round = 0; round < 3; round++)
    for (int i = 0; i < 64; i++) sum += from[i * 7 % 64];
}

static void same(int depth) {
  if (depth > 1) {
#pragma omp task
    look(data);
  }
  if (depth > 1) {
#pragma omp taskwait
  }
}

static void changed(int depth, const int *from) {
  if (depth > 1) {
#pragma omp task
    look(from);
  }
  depth--;
  if (depth > 1) {
#pragma omp taskwait
  }
}

static void other(int depth) {
  if (depth > 1) {
#pragma omp task
    look(data);
  }
  if (depth > 2) {
#pragma omp taskwait
  }
}

int main(int argc, char **argv) {
#define IS(name) (argc > 1 && strcmp(argv[1], name) == 0)
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    look(data);
#pragma omp task
    {
      if (IS("same")) same(2);
      if (IS("changed")) changed(2, data);
      if (IS("changed-apart")) changed(2, apart);
      if (IS("other")) other(2);
    }
#pragma omp taskwait
    data[5] = 1;
  }
}
