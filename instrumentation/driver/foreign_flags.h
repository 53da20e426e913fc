// The flags that tune other Cilk compilers, or name their libraries. They mean nothing here.
#pragma once

#include <llvm/Option/Arg.h>

namespace spawnsan::driver {

/// `firstWord` is the argument as the user wrote it, up to any separate value.
bool isForOtherCilkCompiler(const llvm::opt::Arg &argument, llvm::StringRef firstWord);

} // namespace spawnsan::driver
