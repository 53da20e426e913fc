// So many blocks are freed that they are joined and their pages given back. A write into one, and a second free, race.
// expect: race
#include <cilk/cilk.h>
#include <stdlib.h>
enum { COUNT = 40000 };
char *blocks[COUNT];
void free_all(void) {
  for (int i = 0; i < COUNT; i++) free(blocks[i]); // race: written freed
}
int main(void) {
  for (int i = 0; i < COUNT; i++) blocks[i] = malloc(2000);
  cilk_spawn free_all();
  for (int i = 0; i < COUNT; i++) *(volatile char *)malloc(2000) = 0;
  blocks[9000][5] = 1; // race: written
  free(blocks[9100]);  // race: freed
}
