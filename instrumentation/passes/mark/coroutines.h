// A coroutine's locals and its place in its body lie in its frame, which is laid out only after marking.
// Nothing else reaches the private ones, so one write at each resumption stands for all their accesses.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

void markCoroutineFrames(llvm::Function &function);

} // namespace spawnsan
