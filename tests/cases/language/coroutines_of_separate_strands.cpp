// Each iteration has generators of its own, and one that passes from child to parent does so across a sync.
// expect: clean
// stdout: 360 0 1
// flags: -std=c++20
#include <cilk/cilk.h>
#include <coroutine>
#include <cstdio>
struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  ~Generator() { handle.destroy(); }
  bool advance() { return handle.resume(), !handle.done(); }
  int value() const { return handle.promise().value; }
};
Generator below(int limit) {
  for (int i = 0; i < limit; i++) co_yield i;
}
int sums[8];
int main() {
  cilk_for (int i = 0; i < 8; i++)
    for (Generator numbers = below(10); numbers.advance();) sums[i] += numbers.value();
  int total = 0;
  for (const int sum : sums) total += sum;
  Generator shared = below(2);
  cilk_spawn shared.advance();
  cilk_sync;
  const int first = shared.value();
  shared.advance();
  std::printf("%d %d %d\n", total, first, shared.value());
}
