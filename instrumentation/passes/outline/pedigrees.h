// Keeps pedigrees, in the modules that want them. Other programs pay nothing.
#pragma once

#include <llvm/IR/Function.h>

namespace spawnsan {

/// Works on the front end's markers, so that all modes give the same pedigrees. A module wants them if it
/// refers to a function that reads one. The detaches must stand before their calls by now.
void keepPedigrees(llvm::Function &function);

} // namespace spawnsan
