// What front ends call in place of sending events themselves. These keep track of the running strand, and
// give a trial its chances to step in. See Events for what each means.
#pragma once

#include "runtime/abi/events.h"
#include "runtime/abi/hashing.h"
#include "runtime/strands/detour.h"
#include "runtime/strands/director.h"
#include "runtime/strands/host.h"

namespace spawnsan::strands {

/// The first thread's, outside every other.
Strand &rootStrand();

/// Null from the end of a strand that has no parent to the next switch of fibers.
extern constinit Strand *runningStrand;

inline Events &events() {
  static constinit Events ignored;
  Events *followed = host::events();
  return followed ? *followed : ignored;
}

/// Siblings have consecutive ids, so (id, number + 1) must not give what (id + 1, number) does.
constexpr StrandId mix(StrandId id, std::uint64_t number) {
  id = ((id * kGoldenRatio) + number + 1) * kGoldenRatio;
  return (id ^ (id >> 32)) * kGoldenRatio;
}

/// For the running strand's next child.
inline StrandId nextChildId() { return mix(runningStrand->id, runningStrand->forks); }
StrandId takeChildId();

/// The caller has filled in the child's description.
void fork(Strand &child, const ForkTraits &traits);
/// Before a worker's own code forks anything but a piece. The child follows all of that code.
void joinEarlierItems();

// The two halves of end(). Others may run during the first.
void prepareToEnd(Strand &strand);
void endPrepared(Strand &strand, Token &group);
/// No code of the program may run before goOn(), a fork or a switch of fibers.
inline void end(Strand &strand, Token &group) {
  prepareToEnd(strand);
  endPrepared(strand, group);
}
/// The sibling has the next id and the next number.
void next(Strand &strand, Token &group);
void goOn();

inline void join(Token &group) {
  if (!group.state) return;
  events().join(group);
  if (director) director->joined(group);
}
inline void pour(Token &from, Token &into) {
  if (!from.state) return;
  events().pour(from, into);
  if (director) director->poured(from, into);
}
inline void acquire(Token &token) {
  if (token.state) events().acquire(token);
}
void release(Token &token);

inline void reach(Step step, const volatile void *object) {
  if (detour.observer) detour.observer->reaches(*runningStrand, step, object);
}

} // namespace spawnsan::strands
