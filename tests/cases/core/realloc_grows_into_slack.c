// A block that grows in place may reach bytes that malloc added, where a parallel strand's block once lay.
// expect: clean
#include <cilk/cilk.h>
#include <stdlib.h>
void collect(int count) {
  int *list = NULL;
  for (int i = 0; i < count; i++) {
    list = realloc(list, (i + 1) * sizeof *list);
    list[i] = i;
  }
  free(list);
}
int main(void) {
  cilk_spawn collect(300000);
  collect(300000);
}
