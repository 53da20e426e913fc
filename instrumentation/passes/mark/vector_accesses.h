// Finds the accesses of masked, gather and scatter intrinsics, lane by lane.
#pragma once

#include "instrumentation/passes/mark/access_marker.h"

#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {

/// Does nothing for any other intrinsic.
void markVectorAccess(llvm::IntrinsicInst &call, const AccessMarker &marker);

} // namespace spawnsan
