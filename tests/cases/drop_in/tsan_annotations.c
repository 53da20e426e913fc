// Annotations turn relaxed atomics into a hand-over and excuse a counter, but a read lock keeps no writer out.
// expect: race
#include <stdatomic.h>

void __tsan_acquire(void *), __tsan_release(void *);
void AnnotateBenignRaceSized(const char *, int, const volatile void *, unsigned long, const char *);
void AnnotateRWLockAcquired(const char *, int, void *, long), AnnotateRWLockReleased(const char *, int, void *, long);
void AnnotateIgnoreReadsBegin(const char *, int), AnnotateIgnoreReadsEnd(const char *, int);

atomic_int ready;
int message, copy, hits, estimate, guarded, lock;

static void produce(void) {
  message = 1;
  __tsan_release(&ready);
  atomic_store_explicit(&ready, 1, memory_order_relaxed);
}

int main(void) {
  AnnotateBenignRaceSized(__FILE__, __LINE__, &hits, sizeof hits, "statistics");
  _Cilk_spawn produce();
  if (atomic_load_explicit(&ready, memory_order_relaxed)) {
    __tsan_acquire(&ready);
    copy = message;
  }
  _Cilk_for (int i = 0; i < 2; i++) {
    hits++;
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    estimate = hits;
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    AnnotateRWLockAcquired(__FILE__, __LINE__, &lock, 0);
    guarded = i; // race: guarded
    AnnotateRWLockReleased(__FILE__, __LINE__, &lock, 0);
  }
}
