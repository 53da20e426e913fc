// Takes a cilk_for apart into what is needed to count its iterations beforehand.
#pragma once

#include "runtime/abi/trip_count.h"

#include <clang/AST/Stmt.h>

#include <optional>

namespace spawnsan {

class Diagnostics;

struct LoopForm {
  clang::VarDecl *control = nullptr; ///< For a range-for, its hidden iterator.
  clang::Expr *start = nullptr;      ///< Set if the control variable is declared before the loop.
  LoopRelation relation = LoopRelation::NotEqual;
  clang::Expr *limit = nullptr;  ///< For numbers and pointers, already of the type in which it is compared.
  clang::Expr *stride = nullptr; ///< Null for `++` and `--`.
  bool subtracts = false;
  clang::Stmt *body = nullptr;
};

/// `loop` is a `for` or a range-for outside any template. Says why if it cannot be counted.
std::optional<LoopForm> analyseLoop(clang::Stmt *loop, clang::ASTContext &context, Diagnostics &diagnostics);

} // namespace spawnsan
