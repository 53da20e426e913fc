// Code that interrupts a strand: signal handlers and other fibers. A handler may arrive halfway through a
// check, so it runs unchecked, on a state of its own. A signal that a strand sends to itself arrives inside
// that call, so its handler is checked as part of the strand.
#pragma once

namespace spawnsan {

/// Whether a handler that interrupted the checked thread has not returned.
bool isInSignalHandler();

} // namespace spawnsan
