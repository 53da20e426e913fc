// Puts the hooks of runtime/abi/library_calls.def beside calls into the C and C++ libraries.
#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace spawnsan {

/// Makes each modelled function be reached by a direct call, at every -O level. Comes before marking.
void exposeLibraryCalls(llvm::Module &module);

/// A function that opts out of checking still tells of the mappings and guards that it handles.
void modelLibraryCalls(llvm::Function &function, bool optsOut);

/// Whether this is a hook whose accesses are reads and writes. A write at any other call is a free.
bool isAccessHook(const llvm::Function &function);

/// Whether the call fits a model, or is known to need none. A function of another type only shares the name.
bool isModelled(const llvm::CallBase &call);

/// Whether the table names the function.
bool isKnownFunction(llvm::StringRef symbol);

} // namespace spawnsan
