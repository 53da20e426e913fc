// Finds the calls that may lead into code that SpawnSan did not compile, while the source's types are still
// known.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Module.h>

namespace spawnsan {

/// Notes on each such call what its arguments are for, and puts hooks before assembly that gets pointers and
/// calls that pass callbacks. Comes after marking, and before any optimisation.
void findCallOuts(llvm::Module &module, const SourceFacts &facts);

/// What findCallOuts() noted: a use for each argument. Nothing for a call that needs no watching.
std::optional<PointerUses> notedUses(const llvm::CallBase &call);

/// Its calls are not watched, and parallel constructs that run under it are its own business.
void noteOptOut(llvm::Function &function);
/// Whether the call was written in a function that opts out, or was inlined into one.
bool isUnderOptOut(const llvm::CallBase &call);

/// Link-time optimisation has no use for these notes.
void forgetCallOuts(llvm::Module &module);

} // namespace spawnsan
