// Each modelled algorithm gives its usual result, passes exceptions on, and has no race of its own.
// expect: clean
// flags: -std=c++17 -ltbb
// stdout: word=abcdefghijkl sum=4950 before=4851 sorted=1 fed=15 invoked=3 caught=2 status=2
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>
#include <tbb/parallel_reduce.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_group.h>

using Range = tbb::blocked_range<int>;

int main() {
  const std::string word = tbb::parallel_reduce(Range(0, 12), std::string(), [](const Range &part, std::string text) {
    for (int i = part.begin(); i != part.end(); ++i) text += char('a' + i);
    return text;
  }, std::plus<>());
  const int sum = tbb::parallel_deterministic_reduce(Range(0, 100, 7), 0, [](const Range &part, int sum) {
    for (int i = part.begin(); i != part.end(); ++i) sum += i;
    return sum;
  }, std::plus<>());

  static int keys[1200], before[100];
  tbb::parallel_for(0, 1200, [](int i) { keys[i] = i * 7 % 1200; });
  tbb::parallel_sort(keys, keys + 1200);
  tbb::parallel_scan(Range(0, 100), 0, [](const Range &part, int sum, bool isFinal) {
    for (int i = part.begin(); i != part.end(); sum += keys[i++])
      if (isFinal) before[i] = sum;
    return sum;
  }, std::plus<>());

  std::atomic<int> fed{0};
  int depths[] = {3};
  tbb::parallel_for_each(depths, [&](int depth, tbb::feeder<int> &feeder) {
    ++fed;
    for (int side = 0; side < 2 && depth != 0; ++side) feeder.add(depth - 1);
  });
  int first = 0, second = 0, caught = 0;
  tbb::parallel_invoke([&] { first = 1; }, [&] { second = 2; });

  try {
    tbb::parallel_for(0, 4, [](int) { throw std::runtime_error("loop"); });
  } catch (const std::runtime_error &) {
    ++caught;
  }
  tbb::task_group group;
  try {
    group.run_and_wait([] { throw 1; });
  } catch (int) {
    ++caught;
  }
  group.run([&] { group.cancel(); });
  const int status = group.wait();
  std::printf("word=%s sum=%d before=%d sorted=%d fed=%d invoked=%d caught=%d status=%d\n", word.c_str(), sum, before[99],
              std::is_sorted(keys, keys + 1200), fed.load(), first + second, caught, status);
}
