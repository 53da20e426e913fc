// Only a dependence that runs backward, over fewer iterations than safelen, is a race.
// expect: race
// flags: -fopenmp
int far[40], near[40], hidden[40], macro[40], called[40], chunked[40], out[40], turns;

#define SHIFT(array) { array[i + 1] = i; out[i] = array[i]; array[i] = 0; }

static void shift(int i) { called[i + 1] = i; out[i] = called[i]; }

int main(void) {
#pragma omp simd safelen(4)
  for (int i = 4; i < 32; i++) far[i] = far[i - 4];
#pragma omp simd safelen(4)
  for (int i = 4; i < 32; i++) near[i] = near[i - 3]; // race: near
#pragma omp simd
  for (int i = 0; i < 32; i++) {
    int first = hidden[i + 2];
    if (i == 9) hidden[i] = 1; // race: hidden
    out[i] = first + hidden[i + 1]; // race: hidden
  }
#pragma omp simd
  for (int i = 0; i < 32; i++) SHIFT(macro)
#pragma omp simd
  for (int i = 0; i < 32; i++) shift(i);
#pragma omp simd
  for (int i = 0; i < 32; i++) {
#pragma omp ordered simd
    turns += i;
  }
#pragma omp parallel for simd schedule(static, 8)
  for (int i = 0; i < 32; i++)
    if (i % 8 != 0) chunked[i] = chunked[i - 1]; // race: chunked
}
