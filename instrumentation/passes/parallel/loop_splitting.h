// Turns a parallel loop into spawns, by divide and conquer:
//
//   split(region, low, high, grain, ...) {
//     SyncRegion own;
//     for (; high - low > grain; low = middle) spawn half(&own, low, middle, grain, ...);  // calls split
//     chunk(&own, low, high, grain, ...);                                                   // a serial loop
//     sync(&own);
//   }
#pragma once

#include "instrumentation/passes/outline/outlining.h"

namespace spawnsan {

struct SplitLoop {
  llvm::CallInst *spawn; ///< Of the lower half.
  llvm::ReturnInst *end; ///< Where the region of that spawn is still to be joined.
};

SplitLoop splitLoop(const Spawn &loop);

} // namespace spawnsan
