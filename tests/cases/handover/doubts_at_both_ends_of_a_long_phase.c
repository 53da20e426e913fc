// The first doubts are tried while the phase goes on, and the last at its end. In each, a reader that keeps its
// reference stands in for one that has given it up.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
  atomic_int references;
  int value;
} Box;

int seen[6];
atomic_int turn;
long relayed;

static void drop(Box *box) {
  if (atomic_fetch_sub(&box->references, 1) == 1) box->value = -1; // race: early late
}

static void useThenDrop(Box *box, int *into) {
  *into = box->value;
  drop(box);
}

static void dropThenUseEarly(Box *box, int *into) {
  drop(box);
  *into = box->value; // race: early
  atomic_fetch_add(&turn, 1);
}

static void dropThenUseLate(Box *box, int *into) {
  drop(box);
  *into = box->value; // race: late
  atomic_fetch_add(&turn, 1);
}

static void dropLast(Box *box) {
  atomic_load(&turn);
  drop(box);
}

static void relay(int from, int to) {
  for (int i = from; i < to; i++) {
    static atomic_flag isBusy = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&isBusy)) {}
    relayed++;
    atomic_flag_clear(&isBusy);
  }
}

int main(void) {
  Box *early = calloc(1, sizeof *early);
  Box *late = calloc(1, sizeof *late);
  early->references = late->references = 3;
  cilk_spawn useThenDrop(early, &seen[0]);
  cilk_spawn dropThenUseEarly(early, &seen[1]);
  cilk_spawn dropLast(early);
  cilk_spawn useThenDrop(late, &seen[2]);
  cilk_spawn dropThenUseLate(late, &seen[3]);
  for (int i = 0; i < 100000; i += 10) cilk_spawn relay(i, i + 10);
  dropLast(late);
  cilk_sync;
}
