// A child spins on a flag that nothing sets.
// expect: incomplete
#include <cilk/cilk.h>
#include <stdatomic.h>
atomic_int flag;
void wait_for_flag(void) {
  while (!flag) {
  }
}
int main(void) { cilk_spawn wait_for_flag(); }
