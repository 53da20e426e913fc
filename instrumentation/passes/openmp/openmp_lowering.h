// Points the code that Clang made for OpenMP at runtime/openmp, and adds what libomp is never told.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Module.h>

namespace spawnsan {

/// A profile counts a vector operation as one, so it leaves `simd` loops to the vectoriser.
enum class SimdLoops : bool { Kept, Marked };

/// Comes before accesses are marked.
void lowerOpenMp(llvm::Module &module, const SourceFacts &facts, SimdLoops simdLoops);

/// For the functions that `lowerOpenMp` leaves.
bool startsOpenMpTasks(const llvm::Function &callee);
/// Also true for a call that begins a share of work.
bool beginsOpenMpStrands(const llvm::Value &call);

// Its steps, which see libomp's names.

/// Gives each construct one frame in reports, named after the function that it is written in.
void tidyOpenMpFrames(llvm::Module &module);
void markOpenMpLoops(llvm::Function &function, const SourceFacts &facts, SimdLoops simdLoops);
/// The runtime hands a static loop its chunks one at a time, so that a trial can deal any of them to any
/// member.
void repeatStaticLoops(llvm::Function &function);
/// Says which tasks their creator is sure to wait for, and which may have to wait themselves.
void flagTasks(llvm::Module &module, bool isChecked);

} // namespace spawnsan
