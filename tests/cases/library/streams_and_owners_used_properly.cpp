// Streams, thread-local containers and shared_ptrs that outlive their first owner, all as they are meant to be used.
// expect: clean
// stdout: ........ total=4950
#include <cilk/cilk.h>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <vector>

static int round_trip(int value) {
  std::stringstream text;
  text << std::hex << std::setw(600) << value << ' ' << std::string(700, 'x') << std::endl;
  std::string tail;
  text >> value;
  std::getline(text, tail);
  return text.str().size() > tail.size() ? value : -1;
}

static int through_scratch(int value) {
  thread_local std::vector<int> scratch;
  thread_local std::map<int, std::string> cache;
  static __thread int *buffer;
  if (!buffer) buffer = static_cast<int *>(std::malloc(sizeof(int)));
  scratch.assign(value + 1, value);
  if (value % 10 == 9) cache.clear();
  cache[value % 3] += "a tail that is too long for a short string";
  return *buffer = scratch.back();
}

static int after_a_failed_attempt(int value) {
  static std::once_flag once;
  static int attempts;
  try {
    std::call_once(once, [] { if (attempts++ == 0) throw 1; });
  } catch (int) {
  }
  return value;
}

static int values[100];
static void store(std::shared_ptr<std::vector<int>> owned) { values[owned->front()] = owned->back(); }

int main() {
  through_scratch(0);
  for (int i = 0; i < 100; i++) {
    auto owned = std::make_shared<std::vector<int>>(2, i);
    cilk_spawn store(owned);
  }
  cilk_sync;
  cilk_for (int i = 0; i < 100; i++) {
    values[i] = after_a_failed_attempt(through_scratch(round_trip(values[i])));
    if (i < 8) std::cout << "." << std::flush;
  }
  int total = 0;
  for (int value : values) total += value;
  std::cout << " total=" << total << '\n';
}
