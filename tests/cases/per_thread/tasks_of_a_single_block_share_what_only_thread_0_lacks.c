// The main thread has a buffer of its own, and all others still point to the first.
// expect: race
// flags: -fopenmp
static int first, own, *buffer = &first;
#pragma omp threadprivate(buffer)

int main(void) {
  buffer = &own;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 4; i++) {
#pragma omp task
    *buffer += i; // race: first
  }
}
