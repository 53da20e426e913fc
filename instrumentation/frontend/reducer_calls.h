// Builds calls to the functions of <spawnsan/reducers.h>.
#pragma once

#include "instrumentation/frontend/ast_builder.h"
#include "runtime/abi/reducers.h"

namespace spawnsan {

/// Whether the translation unit has included that header.
bool declaresReducers(clang::ASTContext &context);

bool isViewCall(const clang::Stmt *node);

class ReducerCalls {
public:
  explicit ReducerCalls(AstBuilder &builder) : builder_(builder), context_(builder.context()) {}

  /// An lvalue of the reducer's type.
  clang::Expr *view(clang::Expr *reducer, clang::FunctionDecl *identity, clang::FunctionDecl *reduce,
                    __spawnsan_view_use use);

  clang::Expr *begin(clang::Expr *pointer, clang::Expr *size);
  clang::Expr *end(clang::Expr *pointer, clang::Expr *size);
  /// A variable that makes the first call, and the second when its block is left.
  clang::VarDecl *guard(clang::Expr *pointer, clang::Expr *size);
  clang::VarDecl *guard(clang::VarDecl *local);

  clang::Expr *addressOf(clang::Expr *object);
  clang::Expr *sizeOf(clang::QualType type, clang::SourceLocation at);
  clang::Expr *times(clang::Expr *size, clang::Expr *count);

private:
  clang::Expr *call(llvm::StringRef name, llvm::ArrayRef<clang::Expr *> arguments);
  clang::Expr *pointerTo(clang::FunctionDecl *function, clang::SourceLocation at);
  clang::Expr *convert(clang::Expr *operand, clang::QualType type, clang::CastKind kind);

  AstBuilder &builder_;
  clang::ASTContext &context_;
};

} // namespace spawnsan
