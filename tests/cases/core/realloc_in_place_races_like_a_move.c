// A large block that has grown before has room to grow again, and realloc still writes all of it.
// expect: race
#include <cilk/cilk.h>
#include <stdlib.h>
int first;
void look(int *list) { first = list[0]; } // race: reader
void shrink(int *list) {
  if (!realloc(list, 30000)) abort(); // race: writer
}
void grow(void) {
  int *list = calloc(1, 8);
  for (int size = 20000; size < 40000; size += 4) list = realloc(list, size);
  cilk_spawn look(list);
  list = realloc(list, 40000); // race: reader
  cilk_sync;
  cilk_spawn shrink(list);
  list[1] = 1; // race: writer
}
int main(void) { cilk_spawn grow(); }
