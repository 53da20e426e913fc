// A compound literal ends with its block, also if only a member's address is taken.
// expect: race
#include <cilk/cilk.h>
struct pair { int first, rest[2]; };
void set(int *to) { *to = 1; } // race: first rest
int main(void) {
  {
    int *first = &(struct pair){0}.first;
    cilk_spawn set(first);
  } // race: first
  {
    int *rest = (struct pair){0}.rest;
    cilk_spawn set(rest);
  } // race: rest
  cilk_sync;
}
