// Each region's parallelism is what OpenMP allows, though a team of two runs it.
// DEFINE: %{holds} = json-holds %t.json 'len(regions) == 11' 'not notes' \
// DEFINE:   'all(abs(r.instructions.parallelism / float(r.tag.split()[0]) - 1) < 0.02 for r in regions)' \
// DEFINE:   'all(sum(row.span for row in rows) == instructions.span for rows in (lines, spawns))' \
// DEFINE:   'all(sum(row.work for row in rows) == instructions.work for rows in (lines, spawns))'
// RUN: env OMP_NUM_THREADS=2 spawnsan profile --json %t.json -O0 -fopenmp -fverify-intermediate-code %s && %{holds}
// RUN: env OMP_NUM_THREADS=2 spawnsan profile --json %t.json -O2 -g -fopenmp -fverify-intermediate-code %s && %{holds}
#include <cilk/cilk.h>
#include <cilk/cilkscale.h>
#include <omp.h>

__attribute__((noinline)) static void burn(int units) {
  for (volatile int i = 0; i < units * 20000;) i = i + 1;
}

#define OMP(directive) _Pragma(#directive)
#define MEASURE(tag) for (wsp_t start = wsp_getworkspan(), *once = &start; once; once = 0, wsp_dump(wsp_sub(wsp_getworkspan(), start), tag))
#define TASK(units, ...) { OMP(omp task __VA_ARGS__) burn(units); }

static void spawnOne(void) {
  cilk_spawn burn(1);
  burn(1);
}

int main(void) {
  char a, b;
  MEASURE("64 iterations") {
    // RUN: json-holds %t.json 'any(s.line == %(line+2) and s.children == 64 for s in spawns if s.function)'
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 64; i++) burn(1);
  }
  MEASURE("16 chunks") {
    OMP(omp parallel for schedule(dynamic, 4)) for (int i = 0; i < 64; i++) burn(1);
  }
  MEASURE("3 sections") {
    OMP(omp parallel sections) {
      OMP(omp section) burn(1);
      OMP(omp section) burn(1);
      OMP(omp section) burn(1);
    }
  }
  MEASURE("1.5 members, and a block after their barrier") {
    OMP(omp parallel) {
      burn(1);
      OMP(omp barrier)
      OMP(omp single) burn(1);
    }
  }
  MEASURE("2 since ordered regions are in series") {
    OMP(omp parallel for ordered schedule(static, 1))
    for (int i = 0; i < 4; i++) {
      burn(2);
      OMP(omp ordered) burn(1);
    }
  }
  MEASURE("4 since static loops go to the same members") {
    OMP(omp parallel) for (int round = 0; round < 2; round++) {
      OMP(omp for schedule(static) nowait) for (int i = 0; i < 4; i++) burn(1);
    }
  }
  OMP(omp parallel) OMP(omp single) {
    MEASURE("2 since taskwait passes over a grandchild") {
      OMP(omp taskgroup) {
        OMP(omp task) { TASK(2) burn(1); }
        OMP(omp taskwait)
        burn(1);
      }
    }
    MEASURE("1.333 for a diamond of dependences") {
      TASK(1, depend(out : a, b)) TASK(1, depend(inout : a)) TASK(1, depend(inout : b)) TASK(1, depend(in : a, b))
      OMP(omp taskwait)
    }
    MEASURE("1 for a chain of 200 tasks, and one that is not deferred") {
      for (int i = 0; i < 200; i++) TASK(1, depend(inout : a))
      TASK(50, depend(in : a) if(0))
    }
    MEASURE("12 iterations of a taskloop") {
      OMP(omp taskloop num_tasks(5)) for (int i = 0; i < 12; i++) burn(1);
    }
  }
  MEASURE("12 for nested teams that spawn") {
    OMP(omp parallel) OMP(omp parallel num_threads(3)) spawnOne();
  }
  // This starts libomp, which looks for symbols that are not there.
  return omp_get_num_devices();
}
