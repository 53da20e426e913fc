// A program that names the addresses that it has unmapped gets them, and keeps them past the sync.
// expect: clean
// stdout: 1 1 2
// flags: -D_GNU_SOURCE
#include <cilk/cilk.h>
#include <stdio.h>
#include <sys/mman.h>
char *map(void *place, int pages, int flags) {
  return mmap(place, pages * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}
void rearrange(char *pages) {
  munmap(pages + 4096, 3 * 4096);
  printf("%d ", map(pages + 8192, 1, MAP_FIXED_NOREPLACE) == pages + 8192);
  printf("%d ", mremap(pages, 4096, 8192, 0) == pages);
  pages[4096] = pages[8192] = 1;
}
int main(void) {
  char *pages = map(NULL, 4, 0);
  cilk_spawn rearrange(pages);
  cilk_sync;
  printf("%d\n", pages[4096] + pages[8192]);
}
