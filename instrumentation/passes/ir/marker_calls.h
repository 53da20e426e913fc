// Finds the frontend's markers in IR.
#pragma once

#include "instrumentation/passes/ir/markers.h"
#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/Instructions.h>

namespace spawnsan {

bool isMarker(const llvm::Instruction &instruction, Marker marker);

llvm::SmallVector<llvm::CallBase *> markersIn(llvm::Function &function, Marker marker);

/// The task that a marker belongs to.
std::uint64_t taskNumber(const llvm::CallBase &marker);

/// Also takes an invoke, and leaves a jump in its place.
void eraseCall(llvm::CallBase &call);

/// Zero for what no declaration names.
DeclarationId declarationOf(const llvm::AllocaInst &storage);

/// Keeps the checker away from the passes' own variables and accesses.
template <class T> T *unchecked(T *instruction) {
  instruction->setNoSanitizeMetadata();
  return instruction;
}

inline bool isUnchecked(const llvm::Instruction &instruction) {
  return instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize);
}

llvm::AllocaInst *addLocal(llvm::Function &function, llvm::Type *type, const llvm::Twine &name);

} // namespace spawnsan
