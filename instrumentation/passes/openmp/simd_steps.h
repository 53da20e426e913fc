// Vector lanes keep a dependence that runs forward in a loop's body, so the detector needs the body's order.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace spawnsan {

/// Makes a simd::Loop, and adds `simd_step` hooks if it is intricate. Locals that the lanes share must have
/// escaped by now.
llvm::GlobalVariable *describeSimdLoop(llvm::Loop &loop, const llvm::LoopInfo &loops, bool isUnordered);

} // namespace spawnsan
