// Describes what a loop's iterations can touch, in the terms of runtime/abi/reach.h.
#pragma once

#include "instrumentation/passes/ir/marks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>

namespace spawnsan {

/// Emits, in the preheader, the test of whether the iterations are independent. A constant if none is needed.
/// Null if an address that matters is neither a linear function of the loops' counters, nor that of a read
/// from objects that the runtime can find. Such a read gets a test of its bounds, so the loop's analyses no
/// longer hold.
///
/// `isLone` is as in lone_loops.h. If such a loop gathers, the test is for all chunks, and its reads lose
/// their marks.
llvm::Value *emitIndependenceTest(llvm::Loop &loop, llvm::ScalarEvolution &evolution,
                                  const llvm::DominatorTree &dominators, bool isLone);

/// For a lone loop whose addresses are all linear, emits a test of all its chunks and of what is read around
/// them. If that passes, the rest of the chunk goes unchecked.
void skipChecksIfAlone(llvm::Loop &loop, llvm::ArrayRef<Mark> readsAround, llvm::ScalarEvolution &evolution);

} // namespace spawnsan
