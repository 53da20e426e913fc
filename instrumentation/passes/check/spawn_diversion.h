// Lets a trial run a spawned child on another stack or worker. A checked run pays one test on entry to the
// child.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

/// For a function that outlining made, once its checks are lowered. While HotHeader::divertsSpawns is set, it
/// hands its arguments to the runtime, which calls it back.
void makeDivertible(llvm::Function &function);

} // namespace spawnsan
