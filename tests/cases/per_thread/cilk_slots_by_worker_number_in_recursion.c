// Each worker counts the leaves of a recursion in its own slot.
// expect: clean
// stdout: 64
#include <cilk/cilk.h>
#include <cilk/cilk_api.h>
#include <stdio.h>
long leaves[64];
void walk(int depth) {
  if (depth == 0) {
    leaves[__cilkrts_get_worker_number()]++;
    return;
  }
  cilk_spawn walk(depth - 1);
  walk(depth - 1);
}
int main(void) {
  walk(6);
  long sum = 0;
  for (int i = 0; i < 64; i++) sum += leaves[i];
  printf("%ld\n", sum);
}
