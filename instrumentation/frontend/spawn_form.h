// Recognises the forms in which a call can be spawned.
#pragma once

#include <clang/AST/Expr.h>

#include <optional>

namespace spawnsan {

/// `target = value` or `target += value`, built in or overloaded.
struct Assignment {
  clang::Expr *whole;
  clang::Expr *target;
  clang::Expr *value;
  bool compound;
};

/// Drops parentheses, casts to void and Clang's bookkeeping from an expression whose value is not used.
clang::Expr *withoutDiscarding(clang::Expr *expression);

std::optional<Assignment> asAssignment(clang::Expr *statement);

/// Drops what a child does to a result on its way into a variable: conversions, copies and parentheses.
/// Stops at each expression for which `stopAt` holds, if that is not one of Clang's invisible nodes.
clang::Expr *withoutConversions(clang::Expr *value, llvm::function_ref<bool(const clang::Expr *)> stopAt);

/// The expression as a call that has a parent's part and a child's, or null. Constructors and atomic
/// builtins count, since they look like calls.
clang::Expr *asSpawnableCall(clang::Expr *expression);

/// The same, looking through parentheses and casts, which are the child's.
clang::Expr *spawnableCallIn(clang::Expr *expression);

/// The inner `N` of `__builtin_annotation(N, annotation)`, or null.
clang::Expr *annotatedValue(clang::Expr *expression, llvm::StringRef annotation);

} // namespace spawnsan
