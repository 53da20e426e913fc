#include "instrumentation/frontend/reducer_uses.h"

#include "instrumentation/frontend/reducer_calls.h"
#include "instrumentation/frontend/tree_walk.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/DenseSet.h>

namespace spawnsan {
using namespace clang;

namespace {

bool isLoad(const Stmt *node) {
  const auto *cast = dyn_cast_or_null<ImplicitCastExpr>(node);
  return cast && cast->getCastKind() == CK_LValueToRValue;
}

const VarDecl *localNamedBy(const Expr *expression) {
  const auto *name = dyn_cast<DeclRefExpr>(expression->IgnoreParens());
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  const bool isOwn = variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
                     !name->refersToEnclosingVariableOrCapture();
  return isOwn ? variable : nullptr;
}

bool printsArguments(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  return callee && (callee->isVariadic() || callee->getOverloadedOperator() == OO_LessLess);
}

class UseFinder {
public:
  explicit UseFinder(llvm::function_ref<bool(Expr &)> isReducer) : isReducer_(isReducer) {}

  void collect(Stmt *node) {
    if (isa<LambdaExpr>(node) || isViewCall(node)) return;
    if (auto *expression = dyn_cast<Expr>(node)) {
      if (isReducer_(*expression))
        reducers_.insert(expression);
      else if (const VarDecl *local = isa<DeclRefExpr>(node) ? localNamedBy(expression) : nullptr)
        names_[local].push_back(expression);
    }
    for (Stmt *child : node->children()) {
      if (!child) continue;
      parents_[child] = node;
      collect(child);
    }
  }

  ViewUses uses() {
    ViewUses found;
    for (const Expr *reducer : reducers_)
      if (reducer->getType()->isScalarType()) found[reducer] = useOf(reducer);
    return found;
  }

private:
  __spawnsan_view_use useOf(const Expr *reducer) {
    followed_.clear();
    // A list's reducer links a new node to the head that it read.
    const bool isNumber = !reducer->getType()->isPointerType();
    const Stmt *user = userOf(reducer);
    if (isLoad(user)) return isNumber && leaves(user) ? __SPAWNSAN_VIEW_COPY : __SPAWNSAN_VIEW_READ;
    if (isAssignedTo(reducer)) return __SPAWNSAN_VIEW_WRITE;
    const auto *step = dyn_cast_or_null<UnaryOperator>(user);
    if (!isa_and_nonnull<CompoundAssignOperator>(user) && !(step && step->isIncrementDecrementOp()))
      return __SPAWNSAN_VIEW_READ;
    if (isNumber && leaves(user)) return __SPAWNSAN_VIEW_COPY;
    return isa_and_nonnull<CastExpr, BinaryOperator>(userOf(user)) ? __SPAWNSAN_VIEW_READ
                                                                   : __SPAWNSAN_VIEW_UPDATE;
  }

  [[nodiscard]] const Stmt *userOf(const Stmt *node) const {
    const Stmt *parent = parents_.lookup(node);
    return isa_and_nonnull<ParenExpr>(parent) ? userOf(parent) : parent;
  }

  [[nodiscard]] bool isAssignedTo(const Expr *target) const {
    const auto *assignment = dyn_cast_or_null<BinaryOperator>(userOf(target));
    return assignment && assignment->getOpcode() == BO_Assign &&
           assignment->getLHS()->IgnoreParens() == target;
  }

  /// Whether the value, or one computed from it, is printed or stored outside the function's scalars.
  bool leaves(const Stmt *value) {
    const Stmt *parent = parents_.lookup(value);
    if (!parent) return false;
    if (const auto *declarations = dyn_cast<DeclStmt>(parent))
      return llvm::any_of(declarations->decls(), [&](const Decl *declaration) {
        const auto *variable = dyn_cast<VarDecl>(declaration);
        return variable && variable->getInit() == value && leavesThrough(variable);
      });
    if (const auto *binary = dyn_cast<BinaryOperator>(parent)) {
      if (binary->isAssignmentOp()) return binary->getRHS() == value && isElsewhere(binary->getLHS());
      return (!binary->isCommaOp() || binary->getRHS() == value) && leaves(parent);
    }
    if (const auto *call = dyn_cast<CallExpr>(parent)) return printsArguments(*call) || leaves(parent);
    return isa<ParenExpr, CastExpr, UnaryOperator, ConditionalOperator, FullExpr, InitListExpr>(parent) &&
           leaves(parent);
  }

  bool isElsewhere(Expr *target) {
    target = target->IgnoreParens();
    // Another instantiation may have put in the lookup already.
    if (reducers_.contains(target) || findInTree(target, isViewCall)) return false;
    if (const VarDecl *local = localNamedBy(target)) return leavesThrough(local);
    const auto *member = dyn_cast<MemberExpr>(target);
    return !member || member->isArrow() || isElsewhere(member->getBase());
  }

  /// Only a scalar that is assigned in one place is known to hold the value wherever it is read.
  bool leavesThrough(const VarDecl *local) {
    if (!local->getType()->isScalarType() || !followed_.insert(local).second) return false;
    const SmallVector<const Expr *> names = names_.lookup(local);
    const Expr *initial = local->getInit();
    const bool isComputed = initial && !isa<IntegerLiteral, FloatingLiteral>(initial->IgnoreParenImpCasts());
    if (llvm::count_if(names, [&](const Expr *name) { return isAssignedTo(name); }) > (isComputed ? 0 : 1))
      return false;
    return llvm::any_of(names,
                        [&](const Expr *name) { return isLoad(userOf(name)) && leaves(userOf(name)); });
  }

  llvm::function_ref<bool(Expr &)> isReducer_;
  llvm::DenseMap<const Stmt *, const Stmt *> parents_;
  llvm::DenseSet<const Expr *> reducers_;
  llvm::DenseMap<const VarDecl *, SmallVector<const Expr *>> names_;
  llvm::DenseSet<const VarDecl *> followed_;
};

/// A cast to void only quietens a warning.
bool mentions(const Stmt *node, const Decl *parameter) {
  if (const auto *name = dyn_cast_or_null<DeclRefExpr>(node)) return name->getDecl() == parameter;
  if (const auto *cast = dyn_cast_or_null<CastExpr>(node);
      cast && cast->getType()->isVoidType() && isa<DeclRefExpr>(cast->getSubExpr()->IgnoreParenImpCasts()))
    return false;
  return node &&
         llvm::any_of(node->children(), [&](const Stmt *child) { return mentions(child, parameter); });
}

} // namespace

ViewUses findViewUses(Stmt *body, llvm::function_ref<bool(Expr &)> isReducer) {
  UseFinder finder(isReducer);
  finder.collect(body);
  return finder.uses();
}

__spawnsan_view_use useUnder(const FunctionDecl &reduce, __spawnsan_view_use use) {
  if (use != __SPAWNSAN_VIEW_WRITE && use != __SPAWNSAN_VIEW_COPY) return use;
  const auto *method = dyn_cast<CXXMethodDecl>(&reduce);
  const FunctionDecl *written =
      method && method->isLambdaStaticInvoker() ? method->getParent()->getLambdaCallOperator() : &reduce;
  if (const FunctionDecl *pattern = written->getTemplateInstantiationPattern()) written = pattern;
  const FunctionDecl *definition = nullptr;
  if (!written->hasBody(definition) || definition->param_empty())
    return use == __SPAWNSAN_VIEW_WRITE ? __SPAWNSAN_VIEW_WRITE_OR_HOLD : use;
  return mentions(definition->getBody(), definition->getParamDecl(0)) ? use : __SPAWNSAN_VIEW_READ;
}

} // namespace spawnsan
