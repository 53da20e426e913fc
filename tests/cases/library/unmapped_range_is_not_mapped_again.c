// A child unmaps a page. The continuation's next mapping must not take its place and hide a late use.
// expect: race
#include <cilk/cilk.h>
#include <stddef.h>
#include <sys/mman.h>
char *map(void *place) { return mmap(place, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
int main(void) {
  char *page = map(NULL);
  cilk_spawn munmap(page, 4096); // race: page
  map(NULL)[0] = 1;
  munmap(page, 4096); // race: page
}
