// Shows from their addresses alone that no two iterations of a parallel loop conflict.
#pragma once

#include "runtime/abi/reach.h"

#include <cstdint>
#include <span>

namespace spawnsan {

/// For iterations 0 to `last`. False is always a safe answer.
bool areIndependent(std::span<const Reach> reaches, std::uint64_t last);

} // namespace spawnsan
