// An item may be left at a serial filter for another thread, while its own reads the next.
// expect: race
// flags: -ltbb
#include <tbb/parallel_pipeline.h>

static thread_local int buffer;

int main() {
  int count = 0, sum = 0;
  const auto read = [&](tbb::flow_control &control) {
    if (count == 8) control.stop();
    buffer = count++; // race: buffer
    return &buffer;
  };
  const auto add = [&](const int *item) { sum += *item; }; // race: buffer
  tbb::parallel_pipeline(4, tbb::make_filter<void, int *>(tbb::filter_mode::serial_in_order, read) &
                                tbb::make_filter<int *, void>(tbb::filter_mode::serial_in_order, add));
}
