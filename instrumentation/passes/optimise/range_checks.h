// Replaces a function's checks by fewer and wider ones, outside its loops where it can, so that those
// vectorise.
#pragma once

#include <llvm/IR/PassManager.h>

namespace spawnsan {

/// Loops are in simplified form.
void formRangeChecks(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace spawnsan
