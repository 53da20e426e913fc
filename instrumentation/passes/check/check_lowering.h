// The last step of check mode: marks become checks, and functions keep the shadow call stack.
#pragma once

#include "instrumentation/passes/ir/marks.h"

#include <llvm/IR/Module.h>

namespace spawnsan {

void lowerChecks(llvm::Module &module, const SourceFacts &facts);

} // namespace spawnsan
