// The ways in which a program can tell one thread from another, apart from its thread-local variables.
#pragma once

namespace spawnsan::threads {

/// How often the program has asked which thread this worker is.
extern constinit thread_local unsigned timesIdentified;

void noteIdentified();

} // namespace spawnsan::threads
