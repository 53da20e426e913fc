// expect: race
// The race lies in a phase that has ended, and then an assertion fails. The program has run for long enough to go on meanwhile.
#include <assert.h>
#include <cilk/cilk.h>
#include <stdatomic.h>
long result; atomic_int progress;
void child(void) {
  result = 1; // race: result
  progress++;
}
void phase(void) {
  cilk_spawn child();
  progress++;
  result = 2; // race: result
  cilk_sync;
}
int main(void) {
  for (volatile long i = 0; i < 40000000; i++) {}
  phase();
  assert(result == 1);
}
