// A local whose address goes nowhere cannot race, and needs no checks.
#pragma once

#include <llvm/IR/Instructions.h>

namespace spawnsan {

/// Whether this use of an address hands it to no other code. `nocapture` would not do: a child that keeps no
/// copy of a pointer can still race through it.
bool keepsPrivate(const llvm::Use &use);

/// If only its own function can reach the local, returns the marks on it.
std::optional<llvm::SmallVector<llvm::CallInst *>> marksIfPrivate(llvm::AllocaInst &local);

/// Returns whether there were any. Inlining makes more locals private, and their marks keep them in memory.
bool dropMarksOfPrivateLocals(llvm::Function &function);

} // namespace spawnsan
