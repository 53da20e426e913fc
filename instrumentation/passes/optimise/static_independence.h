// Shows at compile time that some of a loop's accesses meet none of another iteration.
#pragma once

#include "instrumentation/passes/ir/marks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace spawnsan {

/// The others, which only a test at run time can clear.
llvm::SmallVector<Mark> marksThatMayConflict(const llvm::Loop &loop, llvm::ScalarEvolution &evolution);

} // namespace spawnsan
