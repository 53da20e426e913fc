// Marks stand for checks while the optimiser runs. They go in before it does, so the checks are those of the
// source at every -O level. A mark touches no memory of the program's, so it holds back little else.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <llvm/IR/IRBuilder.h>

namespace spawnsan {

/// On the functions that went through marking. Those that the optimiser or another pass adds later lack it.
inline constexpr llvm::StringLiteral kMarkedAttribute = "spawnsan-marked";

enum class MarkKind : std::uint8_t {
  Read,
  Write,
  AtomicRead,
  AtomicWrite,
  AtomicUpdate, ///< A read-modify-write or a compare-and-swap.
  Fence,        ///< Has a null address and no size.
  Birth,
  Death,
  DynamicBirth, ///< Of a variable-length array or an alloca.
  DynamicDeath, ///< Of all of those below an address.
  ReadRange,    ///< Stands for many accesses: `count` rows of `size` bytes, `stride` apart.
  WriteRange,
};

struct Mark {
  llvm::CallInst *call;
  MarkKind kind;

  static std::optional<Mark> of(llvm::Value &value);
  static Mark insert(llvm::IRBuilderBase &builder, MarkKind kind, llvm::Value *address, llvm::Value *size,
                     DeclarationId variable = 0);
  /// `order` is a std::memory_order.
  static Mark insertAtomic(llvm::IRBuilderBase &builder, MarkKind kind, llvm::Value *address,
                           llvm::Value *size, llvm::Value *order);
  static Mark insertRange(llvm::IRBuilderBase &builder, MarkKind kind, llvm::Value *address,
                          llvm::Value *size, std::uint64_t width, llvm::Value *stride, llvm::Value *count);

  [[nodiscard]] llvm::Value *address() const { return call->getArgOperand(0); }
  [[nodiscard]] llvm::Value *size() const { return call->getArgOperand(1); }
  /// Zero if it is known only at run time.
  [[nodiscard]] std::uint64_t constantSize() const;
  [[nodiscard]] DeclarationId variable() const;

  /// An atomic or a fence, which may hand data from one strand to another. It is never dropped or moved, and
  /// no other mark crosses it.
  [[nodiscard]] bool synchronises() const;
  /// Of such a mark.
  [[nodiscard]] llvm::Value *order() const { return call->getArgOperand(2); }

  // Of a range:
  /// Of one of its accesses; zero if it is known only at run time.
  [[nodiscard]] std::uint64_t width() const;
  [[nodiscard]] llvm::Value *stride() const { return call->getArgOperand(3); }
  [[nodiscard]] llvm::Value *count() const { return call->getArgOperand(4); }
};

bool isMark(llvm::Value &value, MarkKind kind);

llvm::SmallVector<Mark> marksIn(llvm::Function &function);

void dropMarks(llvm::Function &function, llvm::function_ref<bool(MarkKind)> isDropped);

/// Gives a declaration the attributes of a mark.
void makeUnobtrusive(llvm::Function &function);

} // namespace spawnsan
