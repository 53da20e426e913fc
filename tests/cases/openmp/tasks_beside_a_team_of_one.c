// Outside every region, tasks still wait for target tasks and for events.
// expect: race
// stdout: 3 12 5
// flags: -fopenmp
#include <omp.h>
#include <stdio.h>

int waited, chained, undeferred, unwaited;

int main(void) {
#pragma omp target nowait map(waited) depend(out : waited)
  waited = 1;
#pragma omp task depend(inout : waited)
  waited += 2;

  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : chained)
  {}
#pragma omp task depend(in : chained)
  chained *= 2;
  chained = 6;
  omp_fulfill_event(event);

#pragma omp task detach(event) if (0)
  undeferred = 4;
  undeferred++;
  omp_fulfill_event(event);

#pragma omp target nowait map(tofrom : unwaited)
  unwaited = 1; // race: unwaited
  unwaited = 2; // race: unwaited
#pragma omp taskwait
  printf("%d %d %d\n", waited, chained, undeferred);
}
