// The continuation uses the number of the worker that it may have been stolen from.
// expect: race
#include <cilk/cilk.h>
#include <cilk/cilk_api.h>
long slots[64];
void add(void) { slots[__cilkrts_get_worker_number()]++; } // race: slot
int main(void) {
  int me = __cilkrts_get_worker_number();
  cilk_spawn add();
  slots[me]++; // race: slot
  cilk_sync;
}
