// Makes the AST nodes that the rewriters add to one function.
#pragma once

#include "instrumentation/passes/ir/markers.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace spawnsan {

/// Whether AstBuilder made it.
bool isFrontendTemporary(const clang::VarDecl &variable);

using Statements = llvm::SmallVector<clang::Stmt *, 8>;

/// Declares each marker once in a translation unit, out of the user's sight.
class MarkerDeclarations {
public:
  clang::FunctionDecl *get(Marker marker, clang::ASTContext &context);

private:
  std::array<clang::FunctionDecl *, kMarkers.size()> declared_{};
};

class AstBuilder {
public:
  AstBuilder(clang::FunctionDecl &function, MarkerDeclarations &markers)
      : function_(function), context_(function.getASTContext()), markers_(markers) {}

  [[nodiscard]] clang::ASTContext &context() const { return context_; }
  [[nodiscard]] clang::FunctionDecl &function() const { return function_; }

  /// The arguments must have the marker's types.
  clang::Expr *call(Marker marker, llvm::ArrayRef<clang::Expr *> arguments, clang::SourceLocation at);
  clang::Expr *integer(int value, clang::SourceLocation at);
  clang::Expr *unsigned64(std::uint64_t value, clang::SourceLocation at);
  clang::Expr *text(llvm::StringRef value, clang::SourceLocation at);

  clang::VarDecl *temporary(clang::QualType type, clang::SourceLocation at);
  clang::VarDecl *temporary(clang::Expr *value);
  /// A temporary that calls `cleanup` with its address when its block is left.
  clang::VarDecl *guard(Marker cleanup, clang::Expr *value);
  clang::Stmt *declare(clang::Decl *declaration);
  clang::Expr *reference(clang::VarDecl *variable, clang::SourceLocation at);
  clang::Expr *valueOf(clang::VarDecl *variable, clang::SourceLocation at);
  clang::Expr *null(clang::SourceLocation at);
  clang::Expr *assign(clang::VarDecl *variable, clang::Expr *value);
  clang::Expr *addressOf(clang::VarDecl *variable, clang::SourceLocation at);
  clang::Expr *untyped(clang::Expr *pointer);

  /// Stands for `source`, which a sequence() evaluates once.
  clang::OpaqueValueExpr *bind(clang::Expr *source);
  /// Evaluates `steps` in order and has the value of `result`, one of them, which is still built in place.
  clang::Expr *sequence(llvm::ArrayRef<clang::Expr *> steps, clang::Expr *result);
  /// Destroys the temporaries of `expression` at its end.
  clang::Expr *fullExpression(clang::Expr *expression);

  clang::CompoundStmt *block(llvm::ArrayRef<clang::Stmt *> statements, clang::SourceRange range);
  /// A copy of `original` with other statements.
  clang::CompoundStmt *refill(const clang::CompoundStmt &original, llvm::ArrayRef<clang::Stmt *> statements);
  /// Puts a label that nothing names on `statement`, so that Clang emits it even where control cannot arrive.
  clang::Stmt *labelled(clang::Stmt *statement);
  clang::Stmt *onlyIf(clang::Expr *condition, clang::Stmt *then);
  /// `catch (...) { first; throw; }`
  clang::Stmt *rethrowingHandler(llvm::ArrayRef<clang::Stmt *> first, clang::SourceLocation at);

private:
  clang::Expr *convert(clang::Expr *operand, clang::QualType type, clang::CastKind kind);

  clang::FunctionDecl &function_;
  clang::ASTContext &context_;
  MarkerDeclarations &markers_;
};

} // namespace spawnsan
