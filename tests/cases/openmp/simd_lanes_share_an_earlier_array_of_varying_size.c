// No clause names it, though it is as private to its iteration as a clause's copy would be.
// expect: race
// flags: -fopenmp
int main(int count, char **arguments) {
#pragma omp parallel for
  for (int i = 0; i < 4; i++) {
    int cells[count + 8];
    cells[0] = 0;
#pragma omp simd
    for (int j = 0; j < 8; j++) cells[j + 1] = cells[j]; // race: cells
  }
}
