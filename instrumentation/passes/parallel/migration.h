// In parallel mode any function may run on the scheduler's stacks, and any call may return on another thread.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Comes before optimisation.
void prepareForMigration(llvm::Module &module);

} // namespace spawnsan
