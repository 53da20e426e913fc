// Code that interrupts a strand: signal handlers and other fibers. A handler may arrive halfway through a
// check, so it runs unchecked, on a state of its own.
#pragma once

namespace spawnsan {

/// Whether a handler that interrupted the checked thread has not returned.
bool isInSignalHandler();

} // namespace spawnsan
