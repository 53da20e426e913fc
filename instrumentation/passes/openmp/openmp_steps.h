// More of the steps of `lowerOpenMp`, which nothing outside this folder needs.
#pragma once

#include "instrumentation/passes/openmp/openmp_lowering.h"

#include <llvm/IR/Instructions.h>

namespace spawnsan {

/// The calls that begin and end each. One that can be cancelled has several ends.
llvm::SmallVector<std::pair<llvm::CallInst *, llvm::CallInst *>> staticLoopsIn(llvm::Function &function);
// For a call that begins a loop.
bool hasStaticChunks(const llvm::Instruction &start);
void addScheduleFlag(llvm::Instruction &start, std::int32_t flag);
void flagLastOfSeries(llvm::Module &module);
void flagOneBlockRegions(llvm::Module &module);
/// Makes the stores of `lastprivate` and `linear` results a piece, since any member may be the one to do
/// them.
void markResults(llvm::Function &function);
/// The runtime never sees the private copies, so their addresses need not escape. Returns the copies.
llvm::SmallPtrSet<const llvm::Value *, 4> keepReductionsPrivate(llvm::Function &function);
/// Once the loops are marked.
void markCarriedLocals(llvm::Function &function,
                       const llvm::SmallPtrSetImpl<const llvm::Value *> &reductionCopies);
/// The functions that Clang makes of a `no_sanitize` function's constructs are not checked either.
void passOnOptOuts(llvm::Module &module, const SourceFacts &facts);

} // namespace spawnsan
