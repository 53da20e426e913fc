// One late iteration uses slot 0 through another line.
// expect: race
#include <cilk/cilk.h>
#include <cilk/cilk_api.h>
long slots[64];
int main(void) {
  cilk_for (int i = 0; i < 100; i++) {
    slots[__cilkrts_get_worker_number()] += i; // race: slot
    if (i == 40) slots[0] = 0; // race: slot
  }
}
