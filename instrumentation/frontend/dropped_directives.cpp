#include "instrumentation/frontend/dropped_directives.h"

#include "instrumentation/frontend/tree_walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Config/llvm-config.h>

namespace spawnsan {
using namespace clang;

namespace {

constexpr bool kClangDropsThem = LLVM_VERSION_MAJOR < 20;

/// The body of the construct goes on using the variable itself.
void warnOfSharedSections(const OMPExecutableDirective &directive) {
  for (const auto *clause : directive.getClausesOfKind<OMPReductionClause>()) {
    for (const Expr *item : llvm::make_range(clause->varlist_begin(), clause->varlist_end())) {
      const Expr *base = item->IgnoreParenImpCasts();
      while (isa<ArraySectionExpr, ArraySubscriptExpr>(base))
        base = cast<Expr>(*base->child_begin())->IgnoreParenImpCasts();
      const auto *name = dyn_cast<DeclRefExpr>(base);
      const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      if (!variable || base == item->IgnoreParenImpCasts() || !variable->hasLinkage()) continue;
      DiagnosticsEngine &engine = variable->getASTContext().getDiagnostics();
      engine.Report(
          item->getBeginLoc(),
          engine.getCustomDiagID(DiagnosticsEngine::Warning,
                                 "Clang 19 does not privatise a part of the global %0 for a reduction, so "
                                 "its updates race; name the whole array, or go through a local pointer"))
          << variable;
    }
  }
}

void refuseIn(Stmt *tree, Diagnostics &diagnostics) {
  forEachInTree(tree, [&](Stmt *node) {
    if (isa<OMPMaskedTaskLoopDirective, OMPMaskedTaskLoopSimdDirective, OMPParallelMaskedTaskLoopDirective,
            OMPParallelMaskedTaskLoopSimdDirective>(node))
      diagnostics.error(node->getBeginLoc(), "Clang 19 drops the loop of a combined 'masked taskloop'; "
                                             "make 'taskloop' a directive of its own");
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(node)) warnOfSharedSections(*directive);
    // A directive's body is not among its children.
    if (auto *body = dyn_cast<CapturedStmt>(node)) refuseIn(body->getCapturedStmt(), diagnostics);
  });
}

} // namespace

void refuseDroppedDirectives(FunctionDecl &function, Diagnostics &diagnostics) {
  if (kClangDropsThem && function.getLangOpts().OpenMP != 0) refuseIn(function.getBody(), diagnostics);
}

} // namespace spawnsan
