// Adds the calls that tell the profiler of spawns and syncs: see runtime/abi/profile.h.
#pragma once

#include "instrumentation/passes/outline/outlining.h"

namespace spawnsan {

/// Takes values that must be computed by then. countInstructions() removes it.
inline constexpr llvm::StringLiteral kPin = "spawnsan.pin";

/// Comes before lowerSerially(), which does the rest. The hooks' counters are null until
/// countInstructions() has made them.
void addProfileHooks(const Outlined &outlined);

} // namespace spawnsan
