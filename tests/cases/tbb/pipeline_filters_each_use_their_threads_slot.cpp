// expect: clean
// flags: -ltbb
// stdout: 28
#include <cstdio>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <vector>

int main() {
  std::vector<int> scratch(tbb::this_task_arena::max_concurrency());
  const auto copy = [&](int value) { return scratch[tbb::this_task_arena::current_thread_index()] = value; };
  int count = 0, sum = 0;
  const auto read = [&](tbb::flow_control &control) {
    if (count == 8) control.stop();
    return copy(count++);
  };
  const auto add = [&](int item) { sum += copy(item); };
  tbb::parallel_pipeline(4, tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, read) &
                                tbb::make_filter<int, void>(tbb::filter_mode::serial_in_order, add));
  std::printf("%d\n", sum);
}
