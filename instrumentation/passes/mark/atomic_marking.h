// Finds the atomic operations and fences in unoptimised code, where their memory orders are still the
// source's.
#pragma once

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstrTypes.h>

namespace spawnsan {

/// Comes after all other marks and hooks, so that each of these is next to its instruction. In a function
/// that opts out of checking they have no size: they still order other code, but cannot race.
void markAtomics(llvm::Function &function, bool optsOut);

/// Whether its operands in memory are updated atomically.
bool isLocked(const llvm::InlineAsm &assembly);

/// The buffers that a call such as `__atomic_store` reads plainly. Their size is the call's first argument.
llvm::SmallVector<llvm::Value *, 2> inputsOfAtomicCall(const llvm::CallBase &call);

} // namespace spawnsan
