// What a member declares, allocates or picks by its number is its own from one iteration to the next.
// expect: clean
// stdout: 4950 4950 4950 4950 99 200 4950 100
// flags: -fopenmp
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <omp.h>
#include <vector>

[[gnu::noinline]] static void add(long &to, long amount) { to += amount; }

static long withScratch(int value) {
  thread_local std::vector<long> scratch;
  scratch.assign(value + 1, value);
  return scratch.back();
}

int main() {
  long reduced = 0, gathered = 0, slots[64] = {}, scratched = 0, looped = 0, tasks[64] = {};
  int last = 0, linear = 0;
  std::vector<long> seed(4, 0);
#pragma omp parallel firstprivate(seed)
  {
    std::vector<int> mine;
    long *buffer = static_cast<long *>(std::malloc(sizeof *buffer));
    for (int round = 0; round < 2; round++) {
      mine.clear();
#pragma omp for schedule(dynamic, 3)
      for (int i = 0; i < 100; i++) {
        *buffer = seed[0] = i;
        mine.push_back(static_cast<int>(*buffer));
      }
    }
    std::free(buffer);
#pragma omp for reduction(+ : reduced, scratched) lastprivate(last) linear(linear : 2) nowait
    for (int i = 0; i < 100; i++) {
      add(reduced, i);
      add(scratched, withScratch(i));
      last = i;
      linear += 2;
    }
#pragma omp critical
    for (const int value : mine) gathered += value;
  }
#pragma omp parallel for
  for (int i = 0; i < 100; i++) slots[omp_get_thread_num()] += i;
#pragma omp parallel
  {
    tasks[omp_get_thread_num()] = 0;
#pragma omp single
    {
#pragma omp taskloop num_tasks(3) firstprivate(seed) reduction(+ : looped)
      for (int i = 0; i < 100; i++) add(looped, seed[1] = i);
      for (int i = 0; i < 100; i++)
#pragma omp task
        tasks[omp_get_thread_num()]++;
    }
  }
  std::printf("%ld %ld %ld %ld %d %d %ld %ld\n", reduced, gathered, std::reduce(slots, slots + 64), scratched, last, linear,
              looped, std::reduce(tasks, tasks + 64));
}
