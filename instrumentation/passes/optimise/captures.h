// An OpenMP region reaches its creator's variables through pointers, so any store of a char or an int seems
// to change them, and the addresses that are computed from them do not look linear.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Tells the optimiser which of those variables stay as they are for the whole region, and that a task
/// may load its own at any time.
void isolateCaptures(llvm::Module &module);

} // namespace spawnsan
