// A later task passes through the critical section and then reads, while the first may not have entered it yet.
// expect: race
// flags: -fopenmp
long value, seen;
int main(void) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 5; i++)
#pragma omp task
  {
#pragma omp critical
    if (i == 0) value = 1;    // race: value
    if (i == 3) seen = value; // race: value
  }
}
