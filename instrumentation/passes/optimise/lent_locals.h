// A local whose address is only lent to known calls and spawns needs checks only where those can conflict.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

void dropMarksOfLentLocals(llvm::Module &module);

} // namespace spawnsan
