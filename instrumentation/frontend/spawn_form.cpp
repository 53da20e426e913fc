#include "instrumentation/frontend/spawn_form.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

namespace spawnsan {
using namespace clang;

namespace {

/// The one written argument of a constructor call, or null.
Expr *soleArgument(CXXConstructExpr *construction) {
  if (isa<CXXTemporaryObjectExpr>(construction) || construction->getNumArgs() == 0) return nullptr;
  if (construction->getNumArgs() > 1 && !isa<CXXDefaultArgExpr>(construction->getArg(1))) return nullptr;
  return construction->getArg(0);
}

/// The operand of one step of conversion that the source does not spell, or null.
Expr *invisibleOperand(Expr *value) {
  if (auto *cast = dyn_cast<ImplicitCastExpr>(value)) {
    auto *conversion = dyn_cast<CXXMemberCallExpr>(cast->getSubExpr()->IgnoreImplicit());
    if (cast->getCastKind() == CK_UserDefinedConversion && conversion)
      return conversion->getImplicitObjectArgument();
    return cast->getSubExpr();
  }
  if (auto *cleanups = dyn_cast<ExprWithCleanups>(value)) return cleanups->getSubExpr();
  if (auto *temporary = dyn_cast<MaterializeTemporaryExpr>(value)) return temporary->getSubExpr();
  if (auto *bound = dyn_cast<CXXBindTemporaryExpr>(value)) return bound->getSubExpr();
  if (auto *construction = dyn_cast<CXXConstructExpr>(value)) return soleArgument(construction);
  return nullptr;
}

/// The content of `(value)` or `{value}`, or null.
Expr *bracketedOperand(Expr *value) {
  if (auto *parentheses = dyn_cast<ParenExpr>(value)) return parentheses->getSubExpr();
  if (auto *list = dyn_cast<ParenListExpr>(value))
    return list->getNumExprs() == 1 ? list->getExpr(0) : nullptr;
  if (auto *list = dyn_cast<InitListExpr>(value))
    return list->getNumInits() == 1 ? list->getInit(0) : nullptr;
  return nullptr;
}

} // namespace

Expr *withoutDiscarding(Expr *expression) {
  while (true) {
    expression = expression->IgnoreImplicit();
    auto *cast = dyn_cast<ExplicitCastExpr>(expression);
    if (auto *parentheses = dyn_cast<ParenExpr>(expression))
      expression = parentheses->getSubExpr();
    else if (cast && cast->getType()->isVoidType())
      expression = cast->getSubExpr();
    else
      return expression;
  }
}

std::optional<Assignment> asAssignment(Expr *statement) {
  Expr *whole = withoutDiscarding(statement);
  if (auto *builtIn = dyn_cast<BinaryOperator>(whole); builtIn && builtIn->isAssignmentOp())
    return Assignment{whole, builtIn->getLHS(), builtIn->getRHS(), builtIn->isCompoundAssignmentOp()};
  if (auto *overloaded = dyn_cast<CXXOperatorCallExpr>(whole); overloaded && overloaded->isAssignmentOp())
    return Assignment{whole, overloaded->getArg(0), overloaded->getArg(1),
                      overloaded->getOperator() != OO_Equal};
  return std::nullopt;
}

Expr *withoutConversions(Expr *value, llvm::function_ref<bool(const Expr *)> stopAt) {
  while (true) {
    Expr *operand = invisibleOperand(value);
    if (!operand && !stopAt(value)) operand = bracketedOperand(value);
    if (!operand) return value;
    value = operand;
  }
}

Expr *asSpawnableCall(Expr *expression) {
  if (auto *cast = dyn_cast<CXXFunctionalCastExpr>(expression))
    return cast->getCastKind() == CK_ConstructorConversion
               ? asSpawnableCall(cast->getSubExpr()->IgnoreImplicit())
               : nullptr;
  if (auto *construction = dyn_cast<CXXConstructExpr>(expression))
    return construction->getConstructor()->isTrivial() || construction->isElidable() ? nullptr : construction;
  if (isa<AtomicExpr>(expression)) return expression;
  auto *call = dyn_cast<CallExpr>(expression);
  if (!call || isa<UserDefinedLiteral>(call)) return nullptr;
  if (auto *overloaded = dyn_cast<CXXOperatorCallExpr>(call);
      overloaded && overloaded->getOperator() != OO_Call && overloaded->getOperator() != OO_Subscript)
    return nullptr;
  // Clang emits no call for these, so there is no point at which the child could take over.
  if (isa<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens())) return nullptr;
  const FunctionDecl *callee = call->getDirectCallee();
  return callee && callee->isTrivial() ? nullptr : call;
}

Expr *spawnableCallIn(Expr *expression) {
  expression = expression->IgnoreParens()->IgnoreImplicit();
  if (Expr *call = asSpawnableCall(expression)) return call;
  if (auto *parentheses = dyn_cast<ParenExpr>(expression)) return spawnableCallIn(parentheses->getSubExpr());
  auto *cast = dyn_cast<ExplicitCastExpr>(expression);
  return cast ? spawnableCallIn(cast->getSubExprAsWritten()) : nullptr;
}

Expr *annotatedValue(Expr *expression, StringRef annotation) {
  auto *call = dyn_cast<CallExpr>(expression->IgnoreImplicit());
  if (!call || call->getNumArgs() != 2 || call->getBuiltinCallee() != Builtin::BI__builtin_annotation)
    return nullptr;
  const auto *text = dyn_cast<StringLiteral>(call->getArg(1)->IgnoreParenImpCasts());
  return text && text->isOrdinary() && text->getString() == annotation ? call->getArg(0) : nullptr;
}

} // namespace spawnsan
