// The part of lowering regions and syncs that is the same in every mode.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace spawnsan {

/// A SyncRegion in the frame, which is cleared where the builder stands.
llvm::Value *addRegion(llvm::IRBuilder<> &builder);

llvm::Value *hasChildren(llvm::IRBuilder<> &builder, llvm::Value *region);
void setHasChildren(llvm::IRBuilder<> &builder, llvm::Value *region, bool value);
llvm::Value *hasException(llvm::IRBuilder<> &builder, llvm::Value *region);

/// Calls `join` wherever a region must wait for its children, rethrows their exception after that, and
/// answers SYNCHED.
void replaceSyncMarkers(llvm::Function &function,
                        llvm::function_ref<void(llvm::Instruction *position, llvm::Value *region)> join);

} // namespace spawnsan
