#include "instrumentation/frontend/reducers.h"

#include "instrumentation/frontend/reducer_calls.h"
#include "instrumentation/frontend/reducer_lifetimes.h"
#include "instrumentation/frontend/reducer_rules.h"
#include "instrumentation/frontend/reducer_uses.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

namespace spawnsan {
using namespace clang;

namespace {

/// What the context of an expression takes from a reducer.
enum class Wanted : bool { View, Reducer };

/// For a type that was written out, and not deduced.
Wanted wantedBy(QualType target) {
  const bool isIndirect = target->isReferenceType() || target->isPointerType();
  if (!isIndirect || target->getContainedAutoType()) return Wanted::View;
  return mayBeReducer(target->getPointeeType()) ? Wanted::Reducer : Wanted::View;
}

const FunctionProtoType *prototypeOf(const CallExpr &call) {
  if (const FunctionDecl *callee = call.getDirectCallee())
    return callee->getType()->getAs<FunctionProtoType>();
  const QualType callee = call.getCallee()->getType();
  return callee->isPointerType() ? callee->getPointeeType()->getAs<FunctionProtoType>() : nullptr;
}

Wanted wantedByParameter(const FunctionProtoType *prototype, std::size_t index) {
  return prototype && index < prototype->getNumParams() ? wantedBy(prototype->getParamType(index))
                                                        : Wanted::View;
}

Wanted wantedByCall(const CallExpr &call, std::size_t argument) {
  if (call.getBuiltinCallee() == Builtin::BI__builtin_addressof) return Wanted::Reducer;
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
  const bool startsWithObject =
      isa<CXXOperatorCallExpr>(call) && method && !method->isExplicitObjectMemberFunction();
  return wantedByParameter(prototypeOf(call), argument - (startsWithObject ? 1 : 0));
}

/// Whether the parent only hands its child on, or the child's address.
bool passesOn(const Stmt *parent, std::size_t child) {
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(parent))
    return cast->getCastKind() == CK_NoOp || cast->getCastKind() == CK_BitCast;
  if (const auto *unary = dyn_cast<UnaryOperator>(parent)) return unary->getOpcode() == UO_AddrOf;
  if (const auto *binary = dyn_cast<BinaryOperator>(parent)) return binary->isCommaOp() && child == 1;
  if (const auto *list = dyn_cast<InitListExpr>(parent))
    return list->isSemanticForm() && list->isTransparent();
  return isa<ParenExpr, FullExpr>(parent) || (isa<ConditionalOperator>(parent) && child != 0);
}

/// Whether the statement can become a declaration of several variables.
bool hasRoomForGuard(const Stmt *parent, const DeclStmt *statement) {
  if (const auto *loop = dyn_cast<ForStmt>(parent)) return statement == loop->getInit();
  if (const auto *branch = dyn_cast<IfStmt>(parent))
    return statement != branch->getConditionVariableDeclStmt();
  return isa<CompoundStmt, LabelStmt, SwitchCase>(parent);
}

} // namespace

class Reducers::Rewriter {
public:
  Rewriter(Reducers &owner, AstBuilder &builder)
      : owner_(owner), types_(owner.types_), builder_(builder), context_(builder.context()),
        function_(builder.function()), calls_(builder), lifetimes_(builder, owner.types_) {}

  void run() {
    if (auto *constructor = dyn_cast<CXXConstructorDecl>(&function_);
        constructor && !constructor->isDefaulted())
      rewriteInitialisers(*constructor);
    else if (constructor)
      rewriteIfSynthesised(*constructor);
    uses_ = findViewUses(function_.getBody(),
                         [&](Expr &expression) { return callbacksIfReducer(expression) != nullptr; });
    rewriteChildren(function_.getBody(), Wanted::View);
    lifetimes_.addPrologue();
    if (!lifetimes_.hasGuards()) return;
    // A jump past a guard would run its cleanup on garbage.
    const Sema::SynthesizedFunctionScope scope(owner_.sema_, &function_);
    owner_.sema_.DiagnoseInvalidJumps(function_.getBody());
  }

private:
  void rewriteInitialisers(CXXConstructorDecl &constructor) {
    const llvm::SaveAndRestore initialising(inInitialisers_, true);
    for (CXXCtorInitializer *&initialiser : constructor.inits()) {
      FieldDecl *member = initialiser->getMember();
      Stmt *value = initialiser->getInit();
      const llvm::SaveAndRestore shared(inDefault_, inDefault_ || !initialiser->isWritten());
      rewrite(value, member ? wantedBy(member->getType()) : Wanted::View);
      if (member && value != initialiser->getInit())
        initialiser = new (context_)
            CXXCtorInitializer(context_, member, initialiser->getMemberLocation(),
                               initialiser->getLParenLoc(), cast<Expr>(value), initialiser->getRParenLoc());
    }
  }

  /// Such a constructor has no body, so nothing else leads to its default member initialisers.
  void rewriteIfSynthesised(CXXConstructorDecl &constructor) {
    const bool isSynthesised = constructor.isDefaulted() || constructor.isInheritingConstructor();
    if (isSynthesised && !constructor.isCopyOrMoveConstructor() && !constructor.inits().empty() &&
        owner_.synthesised_.insert(&constructor).second)
      rewriteInitialisers(constructor);
  }

  /// A default argument or member initialiser. Its inner nodes change in place, for all of its uses.
  Expr *rewrittenDefault(Expr *original, Wanted wanted) {
    const llvm::SaveAndRestore shared(inDefault_, true);
    Stmt *value = original;
    rewrite(value, wanted);
    return value != original ? cast<Expr>(value) : nullptr;
  }

  void rewriteImplicitParts(Stmt *&slot, Wanted wanted) {
    if (auto *argument = dyn_cast<CXXDefaultArgExpr>(slot)) {
      if (Expr *value = rewrittenDefault(argument->getExpr(), wanted))
        slot = CXXDefaultArgExpr::Create(context_, argument->getUsedLocation(), argument->getParam(), value,
                                         argument->getUsedContext());
    } else if (auto *member = dyn_cast<CXXDefaultInitExpr>(slot)) {
      const llvm::SaveAndRestore initialising(inInitialisers_, true);
      if (Expr *value = rewrittenDefault(member->getExpr(), wanted))
        slot = CXXDefaultInitExpr::Create(context_, member->getUsedLocation(), member->getField(),
                                          member->getUsedContext(), value);
    } else if (auto *construction = dyn_cast<CXXConstructExpr>(slot)) {
      rewriteIfSynthesised(*construction->getConstructor());
    } else if (auto *list = dyn_cast<InitListExpr>(slot); list && list->hasArrayFiller()) {
      rewrittenDefault(list->getArrayFiller(), Wanted::View);
    }
  }

  void rewrite(Stmt *&slot, Wanted wanted) {
    auto *expression = dyn_cast<Expr>(slot);
    // Before the operands change, since the search passes through them.
    CallExpr *callbacks = expression && wanted == Wanted::View ? callbacksIfReducer(*expression) : nullptr;
    rewriteChildren(slot, wanted);
    rewriteImplicitParts(slot, wanted);
    if (auto *name = dyn_cast<DeclRefExpr>(slot)) slot = withoutFolding(name);
    if (expression && !inDefault_) slot = lifetimes_.announced(cast<Expr>(slot));
    if (callbacks) slot = viewOf(cast<Expr>(slot), *callbacks, uses_.lookup(expression));
  }

  void rewriteChildren(Stmt *parent, Wanted wanted) {
    if (auto *lambda = dyn_cast<LambdaExpr>(parent)) return rewriteCaptures(*lambda);
    // A function from a precompiled header has its views already.
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, ConstantExpr>(parent) || isViewCall(parent)) return;
    std::size_t index = 0;
    for (Stmt *&child : parent->children()) {
      if (auto *declarations = dyn_cast_or_null<DeclStmt>(child))
        rewriteDeclarations(*declarations, hasRoomForGuard(parent, declarations));
      else if (child)
        rewrite(child, passesOn(parent, index) ? wanted : wantedOf(parent, index));
      ++index;
    }
  }

  [[nodiscard]] Wanted wantedOf(const Stmt *parent, std::size_t child) const {
    if (const auto *call = dyn_cast<CallExpr>(parent))
      return child == 0 ? Wanted::View : wantedByCall(*call, child - 1);
    if (const auto *construction = dyn_cast<CXXConstructExpr>(parent))
      return wantedByParameter(construction->getConstructor()->getType()->getAs<FunctionProtoType>(), child);
    if (const auto *cast = dyn_cast<ExplicitCastExpr>(parent)) return wantedBy(cast->getTypeAsWritten());
    if (const auto *assignment = dyn_cast<BinaryOperator>(parent);
        assignment && assignment->getOpcode() == BO_Assign)
      return child == 1 && assignment->getType()->isPointerType() && types_.callbacks(assignment->getLHS(), 1)
                 ? Wanted::Reducer
                 : Wanted::View;
    if (isa<ReturnStmt>(parent)) return wantedBy(function_.getDeclaredReturnType());
    if (isa<InitListExpr, CXXParenListInitExpr>(parent))
      return wantedByPart(cast<Expr>(parent)->getType(), child);
    return Wanted::View;
  }

  [[nodiscard]] Wanted wantedByPart(QualType aggregate, std::size_t part) const {
    if (const ArrayType *array = context_.getAsArrayType(aggregate)) return wantedBy(array->getElementType());
    const RecordDecl *record = aggregate->getAsRecordDecl();
    if (!record) return Wanted::View;
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) part -= derived->getNumBases();
    for (const FieldDecl *field : record->fields())
      if (!field->isUnnamedBitField() && part-- == 0) return wantedBy(field->getType());
    return Wanted::View;
  }

  void rewriteCaptures(LambdaExpr &lambda) {
    for (auto [capture, value] : llvm::zip(lambda.captures(), lambda.children())) {
      const bool isSameObject = capture.getCaptureKind() == LCK_ByRef && !lambda.isInitCapture(&capture);
      if (value) rewrite(value, isSameObject ? Wanted::Reducer : Wanted::View);
    }
  }

  void rewriteDeclarations(DeclStmt &statement, bool hasRoom) {
    SmallVector<Decl *> declarations;
    for (Decl *declaration : statement.decls()) {
      declarations.push_back(declaration);
      auto *variable = dyn_cast<VarDecl>(declaration);
      if (!variable || !variable->hasLocalStorage() || variable->isConstexpr()) continue;
      if (variable->hasInit()) rewriteInitialiser(*variable);
      if (function_.isConstexpr() && !isLambdaCallOperator(&function_)) continue;
      if (hasRoom && types_.holdsReducer(variable))
        declarations.push_back(lifetimes_.guard(variable));
      else if (!variable->getType()->isReferenceType() && types_.callbacks(variable, 0))
        owner_.diagnostics_.error(
            variable->getLocation(),
            "a reducer cannot be declared in a condition or as the variable of a range-for");
    }
    if (declarations.size() != static_cast<std::size_t>(llvm::size(statement.decls())))
      statement.setDeclGroup(DeclGroupRef::Create(context_, declarations.data(), declarations.size()));
  }

  void rewriteInitialiser(VarDecl &variable) {
    const unsigned viewsBefore = viewCount_;
    Stmt *value = variable.getInit();
    rewrite(value, wantedBy(variable.getType()));
    if (viewCount_ == viewsBefore && value == variable.getInit()) return;
    // This also drops the value that Clang may have worked out.
    variable.setInit(cast<Expr>(value));
    owner_.viewReferences_.insert(&variable);
  }

  Expr *withoutFolding(DeclRefExpr *name) {
    if (name->isNonOdrUse() != NOUR_Constant || !owner_.viewReferences_.contains(name->getDecl()))
      return name;
    if (name->getDecl()->getDeclContext() != &function_)
      owner_.diagnostics_.error(
          name->getLocation(),
          "a lambda cannot use this reference to a view of a global reducer; name the reducer instead");
    ++viewCount_;
    return builder_.reference(cast<VarDecl>(name->getDecl()), name->getLocation());
  }

  CallExpr *callbacksIfReducer(Expr &expression) {
    if (!expression.isLValue() || !mayBeReducer(expression.getType()) || isa<ParenExpr>(expression))
      return nullptr;
    if (const auto *name = dyn_cast<DeclRefExpr>(&expression);
        name && (isa<FieldDecl, IndirectFieldDecl>(name->getDecl()) || isCopyOrConstant(*name)))
      return nullptr;
    // No other strand can have an object whose members are being initialised.
    if (const auto *member = dyn_cast<MemberExpr>(&expression);
        inInitialisers_ && member && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()) &&
        !member->getMemberDecl()->getType()->isReferenceType())
      return nullptr;
    return expression.refersToBitField() ? nullptr : types_.callbacks(&expression, 0);
  }

  [[nodiscard]] bool isCopyOrConstant(const DeclRefExpr &name) const {
    if (name.isNonOdrUse() != NOUR_None) return !name.getDecl()->getType()->isReferenceType();
    if (!name.refersToEnclosingVariableOrCapture()) return false;
    for (const DeclContext *scope = &function_; scope; scope = scope->getParent())
      if (const auto *closure = dyn_cast<CXXRecordDecl>(scope); closure && closure->isLambda())
        for (const LambdaCapture &capture : closure->captures())
          if (capture.getCaptureKind() == LCK_ByCopy && capture.getCapturedVar() == name.getDecl() &&
              !name.getDecl()->isInitCapture())
            return true;
    return false;
  }

  Expr *viewOf(Expr *reducer, const CallExpr &callbacks, __spawnsan_view_use use) {
    if (reducer->getType()->isIncompleteType() || !reducer->getType()->isConstantSizeType()) {
      owner_.diagnostics_.error(reducer->getExprLoc(), "the size of this reducer's view is not known here");
      return reducer;
    }
    FunctionDecl *identity = functionIn(callbacks.getArg(0));
    FunctionDecl *reduce = functionIn(callbacks.getArg(1));
    ++viewCount_;
    return identity && reduce ? calls_.view(reducer, identity, reduce, useUnder(*reduce, use)) : reducer;
  }

  FunctionDecl *functionIn(const Expr *callback) {
    Expr::EvalResult result;
    const bool isConstant = !callback->isValueDependent() && callback->EvaluateAsRValue(result, context_) &&
                            result.Val.isLValue();
    auto *function = const_cast<FunctionDecl *>(
        isConstant ? dyn_cast_or_null<FunctionDecl>(result.Val.getLValueBase().dyn_cast<const ValueDecl *>())
                   : nullptr);
    if (!function) {
      owner_.diagnostics_.error(callback->getExprLoc(),
                                "a reducer's callback must be a function that is known at compile time");
      return nullptr;
    }
    owner_.sema_.MarkFunctionReferenced(callback->getExprLoc(), function);
    return function;
  }

  Reducers &owner_;
  ReducerTypes &types_;
  AstBuilder &builder_;
  ASTContext &context_;
  FunctionDecl &function_;
  ReducerCalls calls_;
  ReducerLifetimes lifetimes_;
  ViewUses uses_;
  unsigned viewCount_ = 0;
  bool inInitialisers_ = false;
  bool inDefault_ = false; ///< Other uses share these nodes, so only a change that can be repeated is safe.
};

void Reducers::rewrite(AstBuilder &builder) {
  if (!declaresReducers(builder.context())) return;
  auto &pending = sema_.PendingInstantiations;
  const std::size_t pendingBefore = pending.size();
  Rewriter(*this, builder).run();
  for (; pending.size() > pendingBefore; pending.pop_back()) {
    instantiations_.push_back(pending.back());
    sema_.UndefinedButUsed.erase(cast<NamedDecl>(pending.back().first->getCanonicalDecl()));
  }
}

void Reducers::finish() {
  if (!declaresReducers(sema_.getASTContext()) || diagnostics_.anyErrorFromClang()) return;
  checkReducerRules(sema_.getASTContext(), types_, diagnostics_);
  do {
    llvm::append_range(sema_.PendingInstantiations, std::exchange(instantiations_, {}));
    sema_.PerformPendingInstantiations();
  } while (!instantiations_.empty());
}

} // namespace spawnsan
