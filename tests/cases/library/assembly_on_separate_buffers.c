// Assembly copies one constant source into separate buffers, counts atomically, and acts as a barrier.
// expect: clean
#include <cilk/cilk.h>
char source[8] = "text", rows[4][8];
int count;
static void copy(void *to, const void *from, unsigned long size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}
int main(void) {
  cilk_for (int i = 0; i < 4; i++) {
    copy(rows[i], source, sizeof source);
    __asm__ volatile("lock incl (%0)" : : "r"(&count) : "memory");
    __asm__ volatile("" : : "r"(source) : "memory");
  }
}
