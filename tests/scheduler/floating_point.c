// A strand has its parent's floating-point modes on any worker, and a sync gathers the exceptions raised.
// RUN: spawnsan-cc -O2 -frounding-math -fspawnsan=parallel %s -lm -o %t
// RUN: env CILK_NWORKERS=4 %t
// RUN: for seed in 1 2 3; do env SPAWNSAN_FORCE_STEALS=$seed %t || exit; done
#include <assert.h>
#include <cilk/cilk.h>
#include <fenv.h>
#include <unistd.h>
#include <xmmintrin.h>

static volatile double zero = 0, quotient;

static void expect_everywhere(int rounding, unsigned flushing) {
  cilk_for (int i = 0; i < 16; i++) {
    usleep(200);
    assert(fegetround() == rounding && _MM_GET_FLUSH_ZERO_MODE() == flushing);
  }
  assert(fegetround() == rounding);
}

static void in_other_modes(void) {
  fesetround(FE_DOWNWARD);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  expect_everywhere(FE_DOWNWARD, _MM_FLUSH_ZERO_ON);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
  fesetround(FE_UPWARD);
}

int main(void) {
  expect_everywhere(FE_TONEAREST, _MM_FLUSH_ZERO_OFF);
  int (*volatile unseen)(int) = fesetround;
  unseen(FE_UPWARD);
  cilk_spawn in_other_modes();
  expect_everywhere(FE_UPWARD, _MM_FLUSH_ZERO_OFF);
  cilk_sync;

  for (int divider = 0; divider <= 8; divider++) {
    feclearexcept(FE_ALL_EXCEPT);
    cilk_for (int i = 0; i < 8; i++) {
      usleep(200);
      if (i == divider) quotient = 1 / zero;
    }
    assert((fetestexcept(FE_DIVBYZERO) != 0) == (divider < 8));
  }
}
