// A Cilk-5 program's `main` does not see the runtime's options, such as --nproc.
#pragma once

#include <llvm/IR/Module.h>

namespace spawnsan {

void takeCilk5Options(llvm::Module &module);

} // namespace spawnsan
