// Lets the runtime hear of each call into code that was not built for checking. A call that stays in checked
// code pays one comparison.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace spawnsan {

/// Tags the module's functions as checked, and guards the calls that findCallOuts() noted. Comes after the
/// optimiser, so that it changes no check, and before the hooks are given their sites.
void announceUnknownCalls(llvm::Module &module);

/// Whether this is a hook whose accesses are guessed from the types of pointers.
bool isGuessHook(const llvm::CallBase &call);

/// The address that a call to the function goes to, without making the loader bind it.
llvm::Value *callTargetOf(llvm::IRBuilderBase &builder, llvm::Function &function);

} // namespace spawnsan
