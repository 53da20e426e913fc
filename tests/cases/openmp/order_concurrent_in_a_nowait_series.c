// A chunk follows its counterpart in the loop before, but its own iterations keep no order.
// expect: race
// flags: -fopenmp
static int first[64], second[64], third[64], fourth[64];

int main(void) {
  int total = 0, last = 0, offset = 2, spare;
#pragma omp parallel
  {
#pragma omp for schedule(static, 8) order(concurrent) nowait
    for (int i = 0; i < 64; i++) first[i] = i % 8 ? first[i - 1] + 1 : 0; // race: first
#pragma omp for schedule(static, 8) order(concurrent) private(spare) firstprivate(offset) reduction(+ : total) nowait
    for (int i = 0; i < 64; i++) {
      int pair[2] = {i, offset};
      spare = first[i ^ 7] + pair[i % 2];
      second[i] = spare;
      total += spare;
    }
#pragma omp for schedule(static, 8) nowait
    for (int i = 0; i < 64; i++) third[i] = second[i ^ 1] + (i % 8 ? third[i - 1] : 0);
#pragma omp for schedule(static, 8) order(concurrent) lastprivate(last)
    for (int i = 0; i < 64; i++) {
      last = third[i ^ 3];
      fourth[i / 8] += last; // race: fourth
    }
  }
  return total + last < 0;
}
