#include "instrumentation/frontend/pointer_uses.h"

#include "instrumentation/frontend/tree_walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace spawnsan {
using namespace clang;

namespace {

/// The libraries make these for threads to share, whatever the pointer's type says.
bool isMadeForSharing(const TagDecl &type, StringRef name) {
  if (type.isInStdNamespace())
    return name.ends_with("mutex") || name.starts_with("condition_variable") ||
           name == "__atomic_futex_unsigned_base";
  return llvm::is_contained({"_IO_FILE", "__locale_struct", "cnd_t", "mtx_t", "pthread_barrier_t",
                             "pthread_cond_t", "pthread_mutex_t", "pthread_rwlock_t", "sem_t"},
                            name);
}

PointerUse useOfPointerTo(QualType type) {
  if (type->isFunctionType()) return PointerUse::Callback;
  const TagDecl *tag = type->getAsTagDecl();
  const NamedDecl *named = tag;
  if (tag && !tag->getIdentifier()) named = tag->getTypedefNameForAnonDecl();
  const StringRef name = named ? named->getName() : "";
  if (type->isAtomicType() || (name == "atomic" && tag->isInStdNamespace())) return PointerUse::Atomic;
  return type.getCanonicalType().isConstQualified() || (tag && isMadeForSharing(*tag, name))
             ? PointerUse::Read
             : PointerUse::Write;
}

/// Follows the calling convention: a small structure is passed as its fields, a large one by a copy that is
/// checked already, and one with a copy constructor by its address.
void addUses(const ASTContext &context, QualType type, PointerUses &uses) {
  constexpr unsigned kLargestInRegisters = 16;
  if (type->isPointerType() || type->isReferenceType())
    return uses.push_back(useOfPointerTo(type->getPointeeType()));
  if (type->isNullPtrType()) return uses.push_back(PointerUse::None);
  if (const ConstantArrayType *array = context.getAsConstantArrayType(type))
    for (std::uint64_t index = 0; index < array->getZExtSize(); ++index)
      addUses(context, array->getElementType(), uses);

  const RecordDecl *record = type->getAsRecordDecl();
  if (!record || !record->isCompleteDefinition()) return;
  if (!record->canPassInRegisters()) return uses.push_back(PointerUse::Write);
  if (context.getTypeSizeInChars(type).getQuantity() > kLargestInRegisters) return;
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases()) addUses(context, base.getType(), uses);
  for (const FieldDecl *field : record->fields()) {
    addUses(context, field->getType(), uses);
    if (record->isUnion()) break;
  }
}

bool printsItsArguments(const Decl *function) {
  const auto *format = function ? function->getAttr<FormatAttr>() : nullptr;
  return format && !format->getType()->getName().contains("scanf");
}

/// The arguments have been converted to their parameters' types, so they serve for any kind of callee.
PointerUses usesOfArguments(const ASTContext &context, const CallExpr &call) {
  PointerUses uses;
  if (isa<CXXMemberCallExpr>(call)) {
    const QualType method = Expr::findBoundMemberType(call.getCallee());
    const auto *prototype = method.isNull() ? nullptr : method->getAs<FunctionProtoType>();
    uses.push_back(prototype && prototype->isConst() ? PointerUse::Read : PointerUse::Write);
  }
  const FunctionDecl *callee = call.getDirectCallee();
  for (const auto [index, argument] : llvm::enumerate(call.arguments())) {
    if (argument->isGLValue())
      uses.push_back(useOfPointerTo(argument->getType()));
    else if (argument->getType()->isPointerType() && printsItsArguments(callee) &&
             index >= callee->getNumParams())
      uses.push_back(PointerUse::Read);
    else
      addUses(context, argument->getType(), uses);
  }
  return uses;
}

PointerUses usesOfOperands(const GCCAsmStmt &assembly) {
  PointerUses uses;
  const auto add = [&](const Expr *operand) {
    const QualType type = operand->getType();
    uses.push_back(type->isPointerType() ? useOfPointerTo(type->getPointeeType()) : PointerUse::None);
  };
  for (unsigned index = 0; index < assembly.getNumInputs(); ++index) add(assembly.getInputExpr(index));
  for (unsigned index = 0; index < assembly.getNumOutputs(); ++index)
    if (assembly.isOutputPlusConstraint(index)) add(assembly.getOutputExpr(index));
  return uses;
}

void addCalls(const ASTContext &context, Stmt *tree, std::vector<CallFacts> &calls) {
  const auto add = [&](SourceLocation location, bool isAssembly, PointerUses uses) {
    if (const PresumedLoc place = context.getSourceManager().getPresumedLoc(location); place.isValid())
      calls.push_back({place.getLine(), place.getColumn(), isAssembly, std::move(uses)});
  };
  forEachInTree(tree, [&](Stmt *node) {
    if (auto *region = dyn_cast<CapturedStmt>(node)) addCalls(context, region->getCapturedStmt(), calls);
    if (auto *initialiser = dyn_cast<CXXDefaultInitExpr>(node))
      addCalls(context, initialiser->getExpr(), calls);
    if (const auto *assembly = dyn_cast<GCCAsmStmt>(node))
      add(assembly->getBeginLoc(), true, usesOfOperands(*assembly));
    // The body of a generic lambda is still a template.
    const auto *call = dyn_cast<CallExpr>(node);
    if (!call || call->isInstantiationDependent()) return;
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
    if (!call->getDirectCallee() || call->getDirectCallee()->isVariadic() ||
        !call->getDirectCallee()->hasPrototype() || (method && method->isVirtual()))
      add(call->getExprLoc(), false, usesOfArguments(context, *call));
  });
}

} // namespace

PointerUses pointerUsesOf(const FunctionDecl &function) {
  PointerUses uses;
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function);
      method && method->isImplicitObjectMemberFunction())
    uses.push_back(useOfPointerTo(method->getFunctionObjectParameterType()));
  for (const ParmVarDecl *parameter : function.parameters())
    addUses(function.getASTContext(), parameter->getType(), uses);
  return uses;
}

std::vector<CallFacts> callsIn(const FunctionDecl &function) {
  std::vector<CallFacts> calls;
  const FunctionDecl *definition = nullptr;
  addCalls(function.getASTContext(), function.getBody(definition), calls);
  if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer *initialiser : constructor->inits())
      addCalls(function.getASTContext(), initialiser->getInit(), calls);
  return calls;
}

} // namespace spawnsan
