// expect: race
// flags: -fopenmp
// The reader does not wait for the flag. After the region the program removes a file that the reader had tested for.
// With no argument: incomplete. With 40000 to 60000 (microseconds before the unlink): mostly clean. With 100000: race.
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
long scratch[2][64], data, seen;
atomic_int progress;
__attribute__((noinline)) void step(long *s, long i) { s[i & 63] += i; }
void work(int w, long n) { for (long i = 0; i < n; i++) step(scratch[w], i); }
int main(void) {
  char name[] = "/tmp/markerXXXXXX";
  close(mkstemp(name));
  for (volatile long i = 0; i < 40000000; i++) {}
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    data = 1; // race: data
    atomic_fetch_add(&progress, 1);
  } else {
    work(1, 500000);
    atomic_fetch_add(&progress, 1);
    if (access(name, F_OK) == 0)
      seen = data; // race: data
  }
  unlink(name);
}
