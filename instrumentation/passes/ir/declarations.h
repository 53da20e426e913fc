// Which declaration each function and global variable comes from.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

namespace spawnsan {

llvm::MapVector<llvm::GlobalValue *, DeclarationId> globalDeclarations(llvm::Module &module);

/// They are addresses in the compiler, and would make its output differ from run to run.
void dropDeclarations(llvm::Module &module);

} // namespace spawnsan
