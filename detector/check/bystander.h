// Instrumented code needs a state to keep its records in, even on a thread that is not checked.
#pragma once

#include "runtime/abi/hot_state.h"

namespace spawnsan {

/// Gives this thread a state whose gate stays shut, or makes room in the one that it has.
HotHeader *becomeBystander();

} // namespace spawnsan
