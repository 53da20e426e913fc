#include "instrumentation/frontend/reducer_calls.h"

#include <clang/AST/Attr.h>

namespace spawnsan {
using namespace clang;

namespace {

constexpr llvm::StringLiteral kViewFunction = "__spawnsan_reducer_view";

FunctionDecl *declared(StringRef name, ASTContext &context) {
  return context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)).find_first<FunctionDecl>();
}

} // namespace

bool declaresReducers(ASTContext &context) {
  const FunctionDecl *keyword = declared("__spawnsan_reducer_callbacks", context);
  return declared("__spawnsan_reducers_included", context) || (keyword && keyword->isReferenced());
}

bool isViewCall(const Stmt *node) {
  const auto *call = dyn_cast<CallExpr>(node);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && callee->getName() == kViewFunction;
}

Expr *ReducerCalls::view(Expr *reducer, FunctionDecl *identity, FunctionDecl *reduce,
                         __spawnsan_view_use use) {
  const SourceLocation at = reducer->getBeginLoc();
  const QualType type = reducer->getType();
  const QualType pointer = context_.getPointerType(type);
  Expr *view =
      call(kViewFunction, {addressOf(reducer), sizeOf(type, at),
                           builder_.unsigned64(context_.getTypeAlignInChars(type).getQuantity(), at),
                           pointerTo(identity, at), pointerTo(reduce, at), builder_.integer(use, at)});
  // An instantiation can share this node's parent with its template. The next one drops implicit casts.
  Expr *typed =
      CStyleCastExpr::Create(context_, pointer, VK_PRValue, CK_BitCast, view, nullptr, {},
                             context_.getTrivialTypeSourceInfo(pointer.getCanonicalType(), at), at, at);
  return UnaryOperator::Create(context_, typed, UO_Deref, type, VK_LValue, OK_Ordinary, at, false, {});
}

Expr *ReducerCalls::begin(Expr *pointer, Expr *size) {
  return call("__spawnsan_reducers_begin", {pointer, size});
}

Expr *ReducerCalls::end(Expr *pointer, Expr *size) {
  return call("__spawnsan_reducers_end", {pointer, size});
}

VarDecl *ReducerCalls::guard(Expr *pointer, Expr *size) {
  VarDecl *variable = builder_.temporary(call("__spawnsan_reducers_enter", {pointer, size}));
  variable->addAttr(CleanupAttr::CreateImplicit(context_, declared("__spawnsan_reducers_leave", context_)));
  return variable;
}

VarDecl *ReducerCalls::guard(VarDecl *local) {
  const SourceLocation at = local->getLocation();
  return guard(builder_.addressOf(local, at),
               new (context_) UnaryExprOrTypeTraitExpr(UETT_SizeOf, builder_.reference(local, at),
                                                       context_.getSizeType(), at, at));
}

Expr *ReducerCalls::addressOf(Expr *object) {
  return UnaryOperator::Create(context_, object, UO_AddrOf, context_.getPointerType(object->getType()),
                               VK_PRValue, OK_Ordinary, object->getBeginLoc(), false, {});
}

Expr *ReducerCalls::sizeOf(QualType type, SourceLocation at) {
  return builder_.unsigned64(context_.getTypeSizeInChars(type).getQuantity(), at);
}

Expr *ReducerCalls::times(Expr *size, Expr *count) {
  return BinaryOperator::Create(context_, size, convert(count, size->getType(), CK_IntegralCast), BO_Mul,
                                size->getType(), VK_PRValue, OK_Ordinary, size->getBeginLoc(), {});
}

Expr *ReducerCalls::call(StringRef name, ArrayRef<Expr *> arguments) {
  const SourceLocation at = arguments.front()->getBeginLoc();
  FunctionDecl *function = declared(name, context_);
  SmallVector<Expr *> converted;
  for (const auto [argument, parameter] : llvm::zip_equal(arguments, function->parameters()))
    converted.push_back(argument->getType()->isPointerType()
                            ? convert(argument, parameter->getType(), CK_BitCast)
                            : argument);
  return CallExpr::Create(context_, pointerTo(function, at), converted, function->getReturnType(), VK_PRValue,
                          at, {});
}

Expr *ReducerCalls::pointerTo(FunctionDecl *function, SourceLocation at) {
  const ExprValueKind kind = context_.getLangOpts().CPlusPlus ? VK_LValue : VK_PRValue;
  Expr *name = DeclRefExpr::Create(context_, {}, {}, function, false, at, function->getType(), kind);
  return convert(name, context_.getPointerType(function->getType()), CK_FunctionToPointerDecay);
}

Expr *ReducerCalls::convert(Expr *operand, QualType type, CastKind kind) {
  return ImplicitCastExpr::Create(context_, type, kind, operand, nullptr, VK_PRValue, {});
}

} // namespace spawnsan
