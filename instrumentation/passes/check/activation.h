// Emits the code that keeps a function's record and its words on the shadow call stack: see abi/hot_state.h.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace spawnsan {

struct ActivationLayout {
  llvm::Constant *groups; ///< The function's SiteGroups.
  unsigned groupCount;
  llvm::SmallVector<llvm::Value *> locals;
  bool makesCalls;
};

class ActivationCode {
public:
  /// Emits the prologue.
  ActivationCode(llvm::Function &function, const ActivationLayout &layout);

  /// The address of what lies at `offset` in the HotState.
  llvm::Value *field(llvm::IRBuilderBase &builder, std::size_t offset) const;
  llvm::Value *gate(llvm::IRBuilderBase &builder) const;
  llvm::Value *handle(llvm::IRBuilderBase &builder, unsigned site) const;

  void announceCall(llvm::IRBuilderBase &builder, unsigned site) const;
  /// Makes this the innermost activation again, after control has left others without returning.
  void resume(llvm::IRBuilderBase &builder) const;
  void leave(llvm::IRBuilderBase &builder) const;

private:
  llvm::Value *takeRecords(llvm::IRBuilderBase &builder, unsigned count);
  llvm::Value *word(llvm::IRBuilderBase &builder, std::size_t index, std::size_t offset = 0) const;

  std::size_t localCount_;
  std::size_t
      wordCount_; ///< Zero for a leaf: no collection can renumber its record, so that stays in a register.
  llvm::Value *state_ = nullptr;
  llvm::Value *callersWord_ = nullptr;
  llvm::Value *base_ = nullptr;
  llvm::Value *gateAtEntry_ = nullptr;
};

} // namespace spawnsan
