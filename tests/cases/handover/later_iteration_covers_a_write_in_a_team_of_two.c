// The first iteration sets its flag too early. That is harmless only if its member also runs the second.
// expect: race
// flags: -fopenmp
#include <stdatomic.h>

static atomic_int first_flag, second_flag;
static int data;

int main(void) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 3; i++) {
    if (i == 0) {
      first_flag = 1;
      data = 1; // race: data
    }
    if (i == 1 && first_flag) second_flag = 1;
    if (i == 2 && second_flag) data = 2; // race: data
  }
}
