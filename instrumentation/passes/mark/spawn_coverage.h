// Lets the report name the spawns, parallel loops and OpenMP regions and tasks that never ran.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Gives each an entry in a table, which it flags when it runs. Needs the frontend's markers, and comes
/// after lowerOpenMp.
void recordSpawnCoverage(llvm::Module &module, const SourceFacts &facts);

} // namespace spawnsan
