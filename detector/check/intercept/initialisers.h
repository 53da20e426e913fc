// One-time initialisation: guarded statics, pthread_once and call_once. Whoever passes the guard comes after
// the initialiser, whichever strand ran it, so one that runs in parallel code is not checked.
#pragma once

namespace spawnsan {

/// For the checked thread only.
void beginInitialiser();
void endInitialiser();

} // namespace spawnsan
