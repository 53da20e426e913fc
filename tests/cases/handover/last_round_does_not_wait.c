// Each round is a phase of its own, and only the last is unsound.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>

static atomic_int finished;
static int data;

static void produce(int round) {
  data = round; // race: data
  finished = round;
}

int main(void) {
  for (int round = 1; round <= 5; round++) {
    cilk_spawn produce(round);
    while (finished != round && round != 5) {}
    data++; // race: data
    cilk_sync;
  }
}
