// Describes what a loop's iterations can touch, in the terms of runtime/abi/reach.h.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>

namespace spawnsan {

/// Emits, in the preheader, the test of whether the iterations are independent. A constant if none is needed.
/// Null if an address that matters is neither a linear function of the loops' counters, nor that of a read
/// from objects that the runtime can find. Such a read gets a test of its bounds, so the loop's analyses no
/// longer hold.
///
/// `isLone` says that it is a chunk of the one OpenMP loop that makes all the writes of its region or its
/// tasks. If it gathers, the test is then for all chunks, and its reads lose their marks.
llvm::Value *emitIndependenceTest(llvm::Loop &loop, llvm::ScalarEvolution &evolution,
                                  const llvm::DominatorTree &dominators, bool isLone);

} // namespace spawnsan
