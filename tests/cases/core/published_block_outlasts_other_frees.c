// A child publishes its own block and frees it. Much later the continuation allocates, and writes to the old block.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>
#include <stdlib.h>
int *_Atomic published;
atomic_int count;
void churn(size_t size, int times) {
  for (int i = 0; i < times; i++) {
    void *block = malloc(size);
    count++;
    free(block);
  }
}
void publish_and_free(void) {
  int *block = malloc(1000);
  published = block;
  free(block); // race: block
  churn(1000, 70000);
}
int main(void) {
  cilk_spawn publish_and_free();
  churn(1 << 20, 100);
  for (int i = 0; i < 1000; i++) *(volatile char *)malloc(1000) = 0;
  *published = 1; // race: block
}
