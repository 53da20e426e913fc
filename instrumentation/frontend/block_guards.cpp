#include "instrumentation/frontend/block_guards.h"

#include "instrumentation/frontend/tree_walk.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace spawnsan {
using namespace clang;

namespace {

using Locals = SmallVector<const VarDecl *>;

/// Where the tree holds each expression that takes the address of a compound literal.
using Literals = SmallVector<Stmt **>;

bool isPartOfLiteral(const Expr &object) {
  const auto *member = dyn_cast<MemberExpr>(object.IgnoreParens());
  return member ? !member->isArrow() && isPartOfLiteral(*member->getBase())
                : isa<CompoundLiteralExpr>(object.IgnoreParens());
}

bool isAddressOfLiteral(const Stmt &node) {
  const Expr *object = nullptr;
  if (const auto *address = dyn_cast<UnaryOperator>(&node); address && address->getOpcode() == UO_AddrOf)
    object = address->getSubExpr();
  if (const auto *decay = dyn_cast<CastExpr>(&node); decay && decay->getCastKind() == CK_ArrayToPointerDecay)
    object = decay->getSubExpr();
  return object && isPartOfLiteral(*object);
}

const VarDecl *firstVariableOf(const Stmt *node) {
  const auto *declarations = dyn_cast_or_null<DeclStmt>(node);
  return declarations ? dyn_cast<VarDecl>(*declarations->decl_begin()) : nullptr;
}

/// A literal among a spawn's arguments is the child's, and one in a static's initialiser must stay constant.
/// A block that the rewriter opens with a variable of its own may straddle the end of a task.
bool hidesLiterals(const Stmt &node) {
  if (const auto *block = dyn_cast<CompoundStmt>(&node)) {
    const VarDecl *first = firstVariableOf(block->body_front());
    return first && isFrontendTemporary(*first);
  }
  const VarDecl *variable = firstVariableOf(&node);
  return isa<PseudoObjectExpr, ConstantExpr>(node) ||
         (variable && (!variable->hasLocalStorage() || variable->isConstexpr()));
}

bool hasCaseOfOuterSwitch(const Stmt *node) {
  if (!node || isa<SwitchStmt>(node)) return false;
  return isa<SwitchCase>(node) || llvm::any_of(node->children(), hasCaseOfOuterSwitch);
}

bool canBeJumpedInto(Stmt *statement) {
  return hasCaseOfOuterSwitch(statement) || findInTree(statement, llvm::IsaPred<LabelStmt>);
}

class GuardPlacer {
public:
  GuardPlacer(AstBuilder &builder, BlockGuards &guards, bool everyBlock, bool guardsLiterals)
      : builder_(builder), guards_(guards), everyBlock_(everyBlock), guardsLiterals_(guardsLiterals) {}

  /// Returns the literals that belong to a block around `parent`.
  Literals visitChildren(Stmt *parent) {
    Literals outer;
    if (isa<LambdaExpr>(parent)) return outer;
    for (Stmt *&child : parent->children()) {
      if (!child) continue;
      const Literals literals = visitChildren(child);
      // Control never passes the top of a switch's block, so the guard goes around the whole statement.
      if (auto *choice = dyn_cast<SwitchStmt>(child)) {
        child = guarded(choice, dyn_cast<CompoundStmt>(choice->getBody()), literals);
      } else if (auto *block = dyn_cast<CompoundStmt>(child); block && !isa<SwitchStmt, StmtExpr>(parent)) {
        child = guarded(block, everyBlock_ || hasCaseOfOuterSwitch(block) ? block : nullptr, literals);
      } else {
        outer.append(literals);
        if (guardsLiterals_ && isAddressOfLiteral(*child)) outer.push_back(&child);
      }
    }
    return hidesLiterals(*parent) ? Literals() : outer;
  }

private:
  /// A computed goto bypasses every local, so a block also answers for those of its loops and conditions.
  void collectLocals(const Stmt &parent, Locals &locals) const {
    const auto collect = [&](const Decl *declaration) {
      if (const auto *local = dyn_cast_or_null<VarDecl>(declaration);
          local && local->hasLocalStorage() && !isFrontendTemporary(*local) && !guards_.contains(local))
        locals.push_back(local);
    };
    for (const Stmt *child : parent.children()) {
      if (!child || isa<LambdaExpr>(child)) continue;
      if (const auto *declarations = dyn_cast<DeclStmt>(child))
        llvm::for_each(declarations->decls(), collect);
      if (const auto *handler = dyn_cast<CXXCatchStmt>(child)) collect(handler->getExceptionDecl());
      if (everyBlock_ || isa<SwitchCase>(child)) collectLocals(*child, locals);
    }
  }

  Stmt *guarded(Stmt *statement, const CompoundStmt *block, const Literals &literals) {
    Locals locals;
    if (block) collectLocals(*block, locals);
    if (locals.empty() && literals.empty()) return statement;
    const SourceLocation at = statement->getBeginLoc();
    VarDecl *guard = builder_.guard(Marker::BlockEnd, builder_.integer(0, at));
    for (const VarDecl *local : locals) guards_[local] = guard;
    for (Stmt **literal : literals) {
      Expr *address = builder_.bind(cast<Expr>(*literal));
      Expr *marker =
          builder_.call(Marker::BlockLiteral, {builder_.addressOf(guard, at), builder_.untyped(address)},
                        address->getExprLoc());
      *literal = builder_.sequence({address, marker}, address);
    }
    Stmt *declaration = builder_.declare(guard);
    // Clang drops the cleanup of an unreachable declaration, though a jump may still enter the block.
    if (canBeJumpedInto(statement)) declaration = builder_.labelled(declaration);
    return builder_.block(
        {declaration, builder_.call(Marker::BlockBegin, builder_.addressOf(guard, at), at), statement},
        statement->getSourceRange());
  }

  AstBuilder &builder_;
  BlockGuards &guards_;
  bool everyBlock_;
  bool guardsLiterals_;
};

bool mustTailCall(const Stmt *node) {
  const auto *attributed = dyn_cast<AttributedStmt>(node);
  return attributed && hasSpecificAttr<MustTailAttr>(attributed->getAttrs());
}

} // namespace

void addBlockGuards(AstBuilder &builder, BlockGuards &guards, bool hasTasks) {
  Stmt *body = builder.function().getBody();
  // Neither a constant evaluation nor a guaranteed tail call can pass a cleanup. A function with tasks is
  // no longer constant anyway.
  if ((builder.function().isConstexpr() && !hasTasks) || isa<CoroutineBodyStmt>(body) ||
      findInTree(body, mustTailCall))
    return;
  const bool hasLabel = findInTree(body, llvm::IsaPred<LabelStmt>);
  // Only a child of this function can outlive one of its blocks. In C++ a literal is a temporary.
  const bool guardsLiterals = hasTasks && !builder.context().getLangOpts().CPlusPlus;
  GuardPlacer(builder, guards, hasLabel, guardsLiterals).visitChildren(body);
}

} // namespace spawnsan
