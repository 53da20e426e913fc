// The hooks of reducers. Programs call them from headers that are installed alone, so they are declared
// there.
#pragma once

#include "runtime/include/spawnsan/reducer_abi.h" // IWYU pragma: export
