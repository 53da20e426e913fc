// A writer can come between a reader's look at the flag and its count, whichever of the two runs first.
// expect: race
#include <cilk/cilk.h>
#include <stdatomic.h>

typedef struct {
  atomic_int readers, isWriting, reads;
} Lock;

Lock hasty, other, sound;
int first, second, safe, seen[3];

static void enterHastily(Lock *lock) {
  while (atomic_load(&lock->isWriting)) {}
  atomic_fetch_add(&lock->readers, 1);
  atomic_fetch_add(&lock->reads, 1);
}

static void enter(Lock *lock) {
  for (;;) {
    while (atomic_load(&lock->isWriting)) {}
    atomic_fetch_add(&lock->readers, 1);
    if (!atomic_load(&lock->isWriting)) return;
    atomic_fetch_sub(&lock->readers, 1);
  }
}

static void beginWriting(Lock *lock) {
  while (atomic_exchange(&lock->isWriting, 1)) {}
  while (atomic_load(&lock->readers) != 0) {}
}

static void readFirst(void) {
  enterHastily(&hasty);
  seen[0] = first; // race: first
  atomic_fetch_sub(&hasty.readers, 1);
}

static void writeFirst(void) {
  beginWriting(&hasty);
  first = 1; // race: first
  atomic_store(&hasty.isWriting, 0);
}

static void readSecond(void) {
  enterHastily(&other);
  seen[1] = second; // race: second
  atomic_fetch_sub(&other.readers, 1);
}

static void writeSecond(void) {
  beginWriting(&other);
  second = 1; // race: second
  atomic_store(&other.isWriting, 0);
}

static void readSafely(void) {
  enter(&sound);
  seen[2] = safe;
  atomic_fetch_sub(&sound.readers, 1);
}

static void writeSafely(void) {
  beginWriting(&sound);
  safe = 1;
  atomic_store(&sound.isWriting, 0);
}

int main(void) {
  cilk_spawn writeFirst();
  cilk_spawn readFirst();
  cilk_spawn readSecond();
  cilk_spawn writeSecond();
  cilk_spawn writeSafely();
  cilk_spawn readSafely();
  writeSafely();
  cilk_sync;
}
