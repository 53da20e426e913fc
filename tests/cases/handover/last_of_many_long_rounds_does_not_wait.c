// Only the last round is unsound, and it is neither early nor short. But it lacks a wait that the others had.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>

enum { kRounds = 20, kCells = 5000 };
static atomic_int finished, progress;
static int data, cells[kCells];

__attribute__((noinline)) static void step(int cell) { cells[cell]++; }

static void produce(int round) {
  for (int cell = 0; cell < kCells; cell++) step(cell);
  data = round; // race: data
  progress++;
  finished = round;
}

int main(void) {
  for (int round = 1; round <= kRounds; round++) {
    cilk_spawn produce(round);
    progress++;
    if (round != kRounds)
      while (finished != round) {}
    data++; // race: data
    cilk_sync;
  }
}
