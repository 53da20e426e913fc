// Says what a function does with each scalar view that it looks up. A view may hold only part of the
// reducer's value, which does no harm while what is read from it only goes back into it.
#pragma once

#include "runtime/abi/reducers.h"

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace spawnsan {

using ViewUses = llvm::DenseMap<const clang::Expr *, __spawnsan_view_use>;

/// For a body that is yet to be rewritten. What is left out counts as __SPAWNSAN_VIEW_READ.
ViewUses findViewUses(clang::Stmt *body, llvm::function_ref<bool(clang::Expr &)> isReducer);

/// Allows for a holder, whose callback ignores its left view, and whose views are there to be overwritten.
__spawnsan_view_use useUnder(const clang::FunctionDecl &reduce, __spawnsan_view_use use);

} // namespace spawnsan
