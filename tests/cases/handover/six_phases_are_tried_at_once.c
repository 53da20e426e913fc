// The program has run for long enough to go on during its trials. Each phase has its own doubt, and there are more
// of them than judges can work at once.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>
#include <time.h>

atomic_int flags[6];
int data[6], seen[6];

#define SEND(n) (data[n] = 1, atomic_store(&flags[n], 1))
#define RECEIVE(n) (seen[n] = atomic_load(&flags[n]) ? data[n] : 0)
#define BLUNDER(n) (atomic_load(&flags[n]), seen[n] = data[n])

static void send0(void) { SEND(0); }
static void send1(void) { SEND(1); } // race: one
static void send2(void) { SEND(2); }
static void send3(void) { SEND(3); }
static void send4(void) { SEND(4); }
static void send5(void) { SEND(5); } // race: five
static void idle(void) { seen[0] = 0; }

int main(void) {
  cilk_scope { cilk_spawn idle(); seen[1] = 0; }
  while (clock() < CLOCKS_PER_SEC / 20)
    for (volatile int i = 0; i < 100000; i++) {}
  cilk_scope { cilk_spawn send0(); RECEIVE(0); }
  cilk_scope {
    cilk_spawn send1();
    BLUNDER(1); // race: one
  }
  cilk_scope { cilk_spawn send2(); RECEIVE(2); }
  cilk_scope { cilk_spawn send3(); RECEIVE(3); }
  cilk_scope { cilk_spawn send4(); RECEIVE(4); }
  cilk_scope {
    cilk_spawn send5();
    BLUNDER(5); // race: five
  }
}
