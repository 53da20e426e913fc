// Where code goes that must run just after a marker.
#pragma once

#include "instrumentation/passes/ir/marker_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {

/// Gives a builder for the path on which the call returns, with the call's position in the source.
class BuilderAfter : public llvm::IRBuilder<> {
public:
  explicit BuilderAfter(llvm::CallBase &call) : IRBuilder(call.getContext()) {
    auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
    if (invoke && !invoke->getNormalDest()->getSinglePredecessor())
      llvm::SplitEdge(invoke->getParent(), invoke->getNormalDest());
    SetInsertPoint(invoke ? &*invoke->getNormalDest()->getFirstInsertionPt() : call.getNextNode());
    SetCurrentDebugLocation(call.getDebugLoc());
  }
};

} // namespace spawnsan
