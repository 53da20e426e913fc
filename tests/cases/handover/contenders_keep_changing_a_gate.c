// While one is inside, the others wait without ever seeing the same value for long.
// expect: clean
// flags: -fopenmp
#include <stdatomic.h>

static atomic_int inside;
static int total;

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 4; i++) {
    while (inside++ != 0) inside--;
    total++;
    inside--;
  }
}
