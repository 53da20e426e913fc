// One thread may run these iterations in any order, even those of one chunk.
// expect: race
// flags: -fopenmp
static int sums[8], cells[9], others[9];

int main(void) {
#pragma omp parallel for schedule(static, 8) order(concurrent)
  for (int i = 0; i < 64; i++) sums[i / 8] += i; // race: sums
#pragma omp simd order(concurrent)
  for (int i = 0; i < 8; i++) cells[i] = cells[i + 1]; // race: cells
#pragma omp loop bind(thread)
  for (int i = 0; i < 8; i++) others[i] = others[i + 1]; // race: others
}
