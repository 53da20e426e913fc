// Makes a program tell the checking runtime of the parallel constructs in it that will run unchecked.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

/// oneTBB's scheduler, and the standard algorithms with a parallel policy, which may run without one.
void announceUncheckedConstructs(llvm::Module &module);

/// For a module of another mode, before it is outlined.
void noteCilkKeywords(llvm::Module &module);
/// Adds a constructor if there were any. It comes last, so that the mode's own code is as it was.
void announceCilkKeywords(llvm::Module &module);

} // namespace spawnsan
