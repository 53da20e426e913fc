// One-time initialisation. The strand that runs the initialiser hands over to all that pass the guard later.
#pragma once

namespace spawnsan::threads {

// Around the calls with which the C++ library guards a static. That library waits on a futex.
void beforeGuard(const void *guard);
void afterGuard(const void *guard);
void beforeGuardEnds(const void *guard);

} // namespace spawnsan::threads
