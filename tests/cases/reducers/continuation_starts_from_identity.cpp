// The child keeps the view, the continuation gets a fresh one, and an exception does not lose either.
// expect: clean
// stdout: child=5 continuation=0 after=8 thrown=108
#include <cilk/cilk.h>
#include <cilk/opadd_reducer.h>
#include <cstdio>

int main() {
  cilk::opadd_reducer<int> sum = 5;
  int child;
  cilk_spawn { child = sum++; }
  const int continuation = *&sum; // Read by name, it would be reported.
  sum += 2;
  cilk_sync;
  const int after = sum;
  try {
    cilk_for (int i = 0; i < 100; i++) {
      cilk::opadd_reducer<int> one = 1;
      sum += one;
      if (i == 99) throw i;
    }
  } catch (int) {
  }
  std::printf("child=%d continuation=%d after=%d thrown=%d\n", child, continuation, after, sum);
}
