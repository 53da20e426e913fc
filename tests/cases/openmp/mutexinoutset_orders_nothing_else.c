// The second task takes the mutex after the first, which does not put the creator after either.
// expect: race
// flags: -fopenmp
int total, seen;

int main(void) {
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(mutexinoutset : total)
    total = 1; // race: total
#pragma omp task depend(mutexinoutset : total)
    {}
    seen = total; // race: total
  }
}
