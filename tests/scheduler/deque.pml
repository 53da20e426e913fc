/* The deque of runtime/scheduler/deque.cpp, and the push and pop that instrumentation/passes/parallel/spawner.cpp emits,
 * under x86-TSO: the owner's plain stores wait in a buffer, and a locked instruction drains it. A thief needs no
 * buffer, since it stores only with xchg, and a late unlock is the same as a slow thief.
 *
 * Each continuation goes on exactly once, a thief takes the oldest, and the spawner stays while a thief reads its
 * frame. -DNO_FENCE and -DNO_LOCK each leave out a step, to show that these checks can fail. */

#define SPAWNS 4
#define THIEVES 2

/* Addresses. The storage moves once, from SMALL to LARGE. */
#define TAIL 0
#define LOCK 1
#define SMALL 2
#define SMALL_SIZE 2
#define LARGE (SMALL + SMALL_SIZE)
#define END (LARGE + SPAWNS)

byte memory[END];
byte head = SMALL;
chan buffer = [2 * SPAWNS + 2] of { byte, byte };

/* The owner's own view: it alone writes these. */
byte tail = SMALL;
byte storage = SMALL;

/* For the checks. Continuations are numbered from 1. */
mtype = { waiting, stolen, popped };
mtype fate[SPAWNS + 1];
bool spawnerIsThere[SPAWNS + 1];

hidden byte address, value, older;

inline commit() { buffer ? address, value; memory[address] = value }
inline drain() { do :: nempty(buffer) -> commit() :: empty(buffer) -> break od }
inline store(where, what) { buffer ! where, what }

inline lockAsOwner() {
  atomic { drain() };
  atomic { memory[LOCK] == 0 -> memory[LOCK] = 1 }
}

inline moveEnds(newHead, newTail) {
  head = newHead;
  atomic { tail = newTail; memory[TAIL] = tail }
}

inline makeRoom() {
  lockAsOwner();
  atomic {
    memory[LARGE] = memory[SMALL]; memory[SMALL] = 0;
    memory[LARGE + 1] = memory[SMALL + 1]; memory[SMALL + 1] = 0;
    storage = LARGE
  };
  moveEnds(head + SMALL_SIZE, tail + SMALL_SIZE);
  store(LOCK, 0)
}

inline push(continuation) {
  atomic { fate[continuation] = waiting; spawnerIsThere[continuation] = true; store(tail, continuation) };
  atomic { tail++; store(TAIL, tail) };
  if :: storage == SMALL && tail == SMALL + SMALL_SIZE -> makeRoom() :: else fi
}

inline settlePop(isOurs) {
#ifndef NO_LOCK
  lockAsOwner();
#endif
  isOurs = head <= tail;
  if :: !isOurs -> moveEnds(storage, storage) :: else fi;
#ifndef NO_LOCK
  store(LOCK, 0)
#endif
}

inline pop(isOurs) {
  atomic { tail--; store(TAIL, tail) };
  if :: tail < head -> settlePop(isOurs) :: else -> isOurs = true fi
}

proctype Owner() {
  byte nest[SPAWNS], depth, spawns;
  bool isOurs;
  do
  :: spawns < SPAWNS -> atomic { spawns++; nest[depth] = spawns; depth++ }; push(spawns)
  :: depth > 0 ->
     pop(isOurs);
     atomic {
       depth--;
       spawnerIsThere[nest[depth]] = false;
       assert(fate[nest[depth]] == (isOurs -> waiting : stolen));
       if :: isOurs -> fate[nest[depth]] = popped :: else -> depth = 0 fi
     }
  /* The end of a child that began on another worker, and came here at a sync. */
  :: depth == 0 && spawns < SPAWNS -> pop(isOurs); assert(!isOurs)
  :: depth == 0 -> break
  od
}

/* It does not look at hasEntries() first, which only spares it some attempts. */
proctype Thief() {
  byte oldest, continuation;
end:
  do
  :: atomic { memory[LOCK] == 0 -> memory[LOCK] = 1 };
     oldest = head;
     head = oldest + 1;
#ifndef NO_FENCE
     atomic { drain() }; /* membarrier */
#endif
     if
     :: oldest < memory[TAIL] ->
        atomic {
          continuation = memory[oldest];
          assert(fate[continuation] == waiting && spawnerIsThere[continuation]);
          for (older : 1 .. continuation - 1) { assert(fate[older] != waiting) };
          fate[continuation] = stolen
        };
        assert(spawnerIsThere[continuation])
     :: else -> head = oldest
     fi;
     atomic { oldest = 0; continuation = 0; memory[LOCK] = 0 }
  od
}

proctype StoreBuffer() {
end:
  do :: atomic { nempty(buffer) -> commit() } od
}

init {
  byte thief;
  atomic {
    memory[TAIL] = SMALL;
    run Owner();
    run StoreBuffer();
    for (thief : 1 .. THIEVES) { run Thief() }
  }
}
