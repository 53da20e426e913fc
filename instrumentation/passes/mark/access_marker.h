// Marks one function's accesses, except to memory that cannot race.
#pragma once

#include "instrumentation/passes/ir/marks.h"

namespace spawnsan {

class AccessMarker {
public:
  explicit AccessMarker(llvm::Function &function);

  void mark(llvm::IRBuilderBase &builder, MarkKind kind, llvm::Value *address, llvm::Value *size) const;
  /// Of a value of `type`.
  void mark(llvm::IRBuilderBase &builder, MarkKind kind, llvm::Value *address, llvm::Type *type) const;

private:
  [[nodiscard]] bool cannotRace(const llvm::Value *object) const;

  llvm::DenseSet<const llvm::Value *> privateLocals_;
};

} // namespace spawnsan
