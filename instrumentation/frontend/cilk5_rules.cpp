#include "instrumentation/frontend/cilk5_rules.h"

#include "instrumentation/frontend/cilk5_inlets.h"
#include "instrumentation/frontend/diagnostics.h"
#include "instrumentation/frontend/tree_walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

namespace spawnsan {
using namespace clang;

namespace {

bool isProcedure(const FunctionDecl &function) {
  return llvm::any_of(
      function.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
      [](const AnnotateAttr *attribute) { return attribute->getAnnotation() == kProcedureAnnotation; });
}

/// EXPORT's parentheses come from its header.
bool isExported(const CallExpr &call, const SourceManager &sources) {
  return sources.isInSystemMacro(call.getCallee()->getBeginLoc());
}

/// Only in a copy of an inlet's body can a name mean a local that is declared further down.
void refuseCapturedName(const DeclRefExpr &name, const SourceManager &sources, Diagnostics &diagnostics) {
  const auto *variable = dyn_cast<VarDecl>(name.getDecl());
  if (!variable || !variable->isLocalVarDecl()) return;
  const SourceLocation declared = sources.getExpansionLoc(variable->getLocation());
  if (!variable->getName().starts_with("__spawnsan") &&
      sources.isBeforeInTranslationUnit(sources.getExpansionLoc(name.getLocation()), declared))
    diagnostics.error(declared,
                      "this '" + variable->getName() +
                          "' hides the one that an inlet uses, where the inlet is called; rename it");
}

} // namespace

Expr *spawnedArgumentOfInlet(Stmt *statement) {
  auto *expression = dyn_cast<StmtExpr>(statement);
  if (!expression) return nullptr;
  for (Stmt *inner : expression->getSubStmt()->body())
    if (auto *declaration = dyn_cast<DeclStmt>(inner))
      if (auto *variable = dyn_cast<VarDecl>(*std::prev(declaration->decl_end()));
          variable && variable->getName() == kInletResult)
        return variable->getInit();
  return nullptr;
}

void checkCilk5Rules(const FunctionDecl &function, const FunctionPlan &plan, Diagnostics &diagnostics) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  const auto requireProcedure = [&](SourceLocation at, StringRef keyword) {
    if (!isProcedure(function))
      diagnostics.error(at,
                        "'" + keyword + "' in '" + function.getName() + "', which is not a 'cilk' procedure");
  };
  for (const SourceLocation sync : plan.cilk5Syncs) requireProcedure(sync, "sync");

  llvm::DenseSet<const Expr *> spawned;
  const auto checkSpawn = [&](const CallSpawn &spawn) {
    spawned.insert(spawn.call);
    if (!spawn.extent->cilk5 || !spawn.call) return;
    requireProcedure(spawn.extent->location, "spawn");
    const auto *call = dyn_cast<CallExpr>(spawn.call);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (callee && !isProcedure(*callee))
      diagnostics.error(spawn.extent->location,
                        "cannot spawn '" + callee->getName() + "', which is not a 'cilk' procedure");
  };

  forEachInTree(function.getBody(), [&](Stmt *node) {
    if (const auto found = plan.spawnStatements.find(node); found != plan.spawnStatements.end())
      checkSpawn(found->second);
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declaration : declarations->decls())
        if (const auto found = plan.spawnInitialisers.find(dyn_cast<VarDecl>(declaration));
            found != plan.spawnInitialisers.end())
          checkSpawn(found->second);
    if (const auto *name = dyn_cast<DeclRefExpr>(node)) refuseCapturedName(*name, sources, diagnostics);

    const auto *call = dyn_cast<CallExpr>(node);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (callee && isProcedure(*callee) && !spawned.contains(call) && !isExported(*call, sources))
      diagnostics.error(sources.getFileLoc(call->getBeginLoc()),
                        "'" + callee->getName() + "' is a 'cilk' procedure and must be spawned, not called");
  });
}

} // namespace spawnsan
