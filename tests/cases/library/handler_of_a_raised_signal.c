// A signal that a strand raises is handled as part of that strand.
// expect: race
#include <cilk/cilk.h>
#include <signal.h>
int handled;
void handle(int number) { handled += number; } // race: handled
int main(void) {
  signal(SIGUSR1, handle);
  cilk_for (int i = 0; i < 2; i++) raise(SIGUSR1);
}
