// A *lone* loop is the one OpenMP loop that makes all the writes of its region, or of its tasks. If nothing
// else is parallel to it, what one chunk knows of its iterations settles them all.
#pragma once

#include "instrumentation/passes/ir/marks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace spawnsan {

/// Whether the function runs the loop of these blocks once, alike for each member or task, and writes nothing
/// else. If so, gives what it reads outside the loop.
std::optional<llvm::SmallVector<Mark>> readsAroundIfLone(llvm::ArrayRef<llvm::BasicBlock *> loop,
                                                         llvm::Function &function);

/// Otherwise a private variable steps too, and starts afresh in each chunk.
bool stepsOnlyItsIndex(const llvm::Loop &loop, llvm::ScalarEvolution &evolution);

/// Whether each member or task reads the same bytes there, or else bytes of its own.
bool isAlikeForAll(Mark read);

} // namespace spawnsan
