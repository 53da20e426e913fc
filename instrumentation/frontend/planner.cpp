#include "instrumentation/frontend/planner.h"

#include "instrumentation/frontend/cilk5_rules.h"
#include "instrumentation/frontend/diagnostics.h"
#include "instrumentation/frontend/jumps.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace spawnsan {
using namespace clang;

namespace {

/// Whether `child` stands in `parent` as a statement of its own, not as a clause or an operand.
bool isSubstatement(const Stmt *parent, const Stmt *child) {
  if (isa<CompoundStmt, LabelStmt, AttributedStmt, CXXCatchStmt>(parent)) return true;
  if (const auto *label = dyn_cast<SwitchCase>(parent)) return child == label->getSubStmt();
  if (const auto *branch = dyn_cast<IfStmt>(parent))
    return child == branch->getThen() || child == branch->getElse();
  if (const auto *loop = dyn_cast<ForStmt>(parent)) return child == loop->getBody();
  if (const auto *loop = dyn_cast<CXXForRangeStmt>(parent)) return child == loop->getBody();
  if (const auto *loop = dyn_cast<WhileStmt>(parent)) return child == loop->getBody();
  if (const auto *loop = dyn_cast<DoStmt>(parent)) return child == loop->getBody();
  if (const auto *choice = dyn_cast<SwitchStmt>(parent)) return child == choice->getBody();
  return false;
}

/// Clang 19 takes `object.method()` to begin at `method`, if that has an explicit object parameter.
SourceLocation trueStartOf(const Stmt *node) {
  if (const auto *call = dyn_cast<CallExpr>(node);
      call && !isa<CXXOperatorCallExpr>(call) && isa<DeclRefExpr>(call->getCallee()->IgnoreImpCasts()) &&
      call->getDirectCallee() && call->getDirectCallee()->hasCXXExplicitFunctionObjectParameter())
    return trueStartOf(call->getArg(0));
  const SourceLocation start = node->getBeginLoc();
  for (const Stmt *child : node->children())
    if (child && child->getBeginLoc() == start) return trueStartOf(child);
  return start;
}

class Planner {
public:
  Planner(FunctionDecl &function, KeywordTable &keywords, Diagnostics &diagnostics)
      : function_(function), context_(function.getASTContext()), keywords_(keywords),
        diagnostics_(diagnostics), jumps_(plan_, context_.getSourceManager(), diagnostics) {}

  FunctionPlan run() && {
    Stmt *body = function_.getBody();
    current_ = addRegion(Region::Function, body->getBeginLoc());
    visitOperand(body, nullptr);
    jumps_.finish();
    return std::move(plan_);
  }

private:
  Region *addRegion(Region::Kind kind, SourceLocation location) {
    Region &region = plan_.regions.emplace_back(Region{kind, current_, location});
    if (kind == Region::SpawnedStatement || kind == Region::SpawnedCall)
      current_->syncRegion()->hasSpawns = true;
    return &region;
  }

  SourceLocation startOf(const Stmt *node) const {
    return context_.getLangOpts().CPlusPlus23 ? trueStartOf(node) : node->getBeginLoc();
  }

  /// The keywords before `node`, unless a node around it that starts at the same token has taken them.
  ArrayRef<Keyword> keywordsBefore(const Stmt *node) const {
    const SourceLocation start = startOf(node);
    return llvm::is_contained(taken_, start) ? ArrayRef<Keyword>() : keywords_.before(start);
  }

  ArrayRef<Keyword> take(const Stmt *node) {
    const ArrayRef<Keyword> keywords = keywordsBefore(node);
    if (keywords.empty()) return keywords;
    taken_.push_back(startOf(node));
    keywords_.claim(taken_.back());
    return keywords;
  }

  void visitStatement(Stmt *statement) {
    const llvm::SaveAndRestore outerRegion(current_);
    const std::size_t takenBefore = taken_.size();
    ArrayRef<Keyword> keywords = take(statement);
    while (!keywords.empty() && wrapsStatement(keywords, statement)) {
      const Keyword &keyword = keywords.front();
      current_ = addRegion(keyword.kind == Keyword::Scope ? Region::Scope : Region::SpawnedStatement,
                           keyword.location);
      plan_.statementRegions[statement].push_back(current_);
      keywords = keywords.drop_front();
    }
    if (keywords.empty())
      visitPlainStatement(statement);
    else
      visitKeywordStatement(keywords.front(), statement);
    taken_.resize(takenBefore);
  }

  static Expr *asCallStatement(Stmt *statement) {
    auto *expression = dyn_cast<Expr>(statement);
    return expression ? spawnableCallIn(withoutDiscarding(expression)) : nullptr;
  }

  static bool wrapsStatement(ArrayRef<Keyword> keywords, Stmt *statement) {
    const Keyword &keyword = keywords.front();
    if (isa<DeclStmt>(statement)) return false;
    if (keyword.kind == Keyword::Scope) return true;
    if (keyword.kind != Keyword::Spawn || keyword.cilk5 || isa<NullStmt>(statement)) return false;
    return keywords.size() > 1 || !asCallStatement(statement);
  }

  void visitKeywordStatement(const Keyword &keyword, Stmt *statement) {
    if (keyword.kind == Keyword::Sync) {
      plan_.syncs[statement] = current_->syncRegion();
      if (keyword.cilk5) plan_.cilk5Syncs.push_back(keyword.location);
    } else if (keyword.kind == Keyword::For) {
      visitParallelLoop(keyword, statement, statement, nullptr);
    } else if (Expr *call = asCallStatement(statement)) {
      plan_.spawnStatements[statement] = visitSpawn(keyword, statement, call, std::nullopt);
    } else if (Expr *result = keyword.cilk5 ? spawnedArgumentOfInlet(statement) : nullptr) {
      plan_.spawnStatements[statement] =
          visitSpawn(keyword, statement, requireCall(keyword, result), std::nullopt);
    } else {
      reportMisplaced(keyword, diagnostics_);
      visitChildren(statement);
    }
  }

  void visitPlainStatement(Stmt *statement) {
    if (auto *declarations = dyn_cast<DeclStmt>(statement)) return visitDeclarations(declarations);
    if (auto *choice = dyn_cast<SwitchStmt>(statement); choice && visitGrainsize(choice)) return;
    if (auto *expression = dyn_cast<Expr>(statement); expression && visitSpawnInExpression(expression))
      return;
    visitChildren(statement);
  }

  /// `value` without its conversions, if a lone spawn stands before it.
  Expr *spawnedValue(Expr *value) const {
    value = withoutConversions(value, [&](const Expr *inner) { return !keywordsBefore(inner).empty(); });
    const ArrayRef<Keyword> keywords = keywordsBefore(value);
    return keywords.size() == 1 && keywords.front().kind == Keyword::Spawn ? value : nullptr;
  }

  /// `lhs = cilk_spawn f()` and `(void) cilk_spawn f()`.
  bool visitSpawnInExpression(Expr *statement) {
    const auto assignment = asAssignment(statement);
    Expr *value = spawnedValue(assignment ? assignment->value : withoutDiscarding(statement));
    if (!value) return false;
    const Keyword &keyword = take(value).front();
    Expr *call = requireCall(keyword, value);
    if (assignment && assignment->compound && !keyword.cilk5)
      diagnostics_.error(keyword.location,
                         "'cilk_spawn' cannot follow a compound assignment; spawn into a variable "
                         "of its own and combine the results after the sync");
    plan_.spawnStatements[statement] = visitSpawn(keyword, statement, call, assignment);
    return true;
  }

  void visitDeclarations(DeclStmt *declarations) {
    for (Decl *declaration : declarations->decls()) {
      auto *variable = dyn_cast<VarDecl>(declaration);
      if (!variable || !variable->hasInit()) continue;
      Expr *value = spawnedValue(variable->getInit());
      if (!value || !variable->hasLocalStorage() || variable->isConstexpr()) {
        visitOperand(variable->getInit(), declarations);
        continue;
      }
      const Keyword &keyword = take(value).front();
      plan_.spawnInitialisers[variable] =
          visitSpawn(keyword, variable->getInit(), requireCall(keyword, value), std::nullopt);
    }
  }

  Expr *requireCall(const Keyword &keyword, Expr *value) {
    Expr *call = spawnableCallIn(value);
    // What a template's `T(x)` or `t[i]` is will show in each instantiation.
    if (!call && !value->isTypeDependent() &&
        !(isa<ExplicitCastExpr>(value->IgnoreParens()) && value->isInstantiationDependent()))
      diagnostics_.error(keyword.location,
                         "'" + keyword.spelling() +
                             "' here must be followed by a function call "
                             "and nothing else, since its result is not ready until the sync");
    return call;
  }

  CallSpawn visitSpawn(const Keyword &keyword, Stmt *whole, Expr *call,
                       const std::optional<Assignment> &assignment) {
    const llvm::SaveAndRestore outerRegion(current_, addRegion(Region::SpawnedCall, keyword.location));
    current_->cilk5 = keyword.cilk5;
    visitChildren(whole);
    return {current_, call, assignment};
  }

  bool visitGrainsize(SwitchStmt *choice) {
    Expr *size = annotatedValue(choice->getCond(), kGrainsizeAnnotation);
    auto *label = dyn_cast_or_null<DefaultStmt>(choice->getBody());
    if (!size || !label) return false;
    Stmt *loop = label->getSubStmt();
    while (auto *attributed = dyn_cast<AttributedStmt>(loop)) loop = attributed->getSubStmt();
    const ArrayRef<Keyword> keywords = keywordsBefore(loop);
    if (keywords.size() != 1 || keywords.front().kind != Keyword::For) {
      diagnostics_.error(context_.getSourceManager().getFileLoc(choice->getBeginLoc()),
                         "'#pragma cilk grainsize' must be followed by a 'cilk_for'");
      return false;
    }
    visitOperand(size, choice);
    visitParallelLoop(take(loop).front(), choice, loop, size);
    return true;
  }

  void visitParallelLoop(const Keyword &keyword, Stmt *whole, Stmt *loop, Expr *grainsize) {
    Region *iteration = addRegion(Region::Iteration, keyword.location);
    jumps_.enterParallelLoop(loop, iteration);
    for (Stmt *child : loop->children()) {
      const llvm::SaveAndRestore outerRegion(current_, isSubstatement(loop, child) ? iteration : current_);
      visitChild(loop, child);
    }
    jumps_.leave(loop);
    if (function_.isDependentContext()) return;
    if (const auto form = analyseLoop(loop, context_, diagnostics_))
      plan_.loops[whole] = {iteration, *form, loop, grainsize};
  }

  void visitTry(CXXTryStmt *attempt) {
    // Nothing can stand around a function-try-block, so there the handlers sync for themselves.
    const bool isFunctionBody = attempt == function_.getBody();
    for (Stmt *child : attempt->children()) {
      auto *handler = dyn_cast<CXXCatchStmt>(child);
      Stmt *block = handler ? handler->getHandlerBlock() : child;
      const llvm::SaveAndRestore outerRegion(current_);
      if (!handler || isFunctionBody) {
        current_ = addRegion(Region::Try, block->getBeginLoc());
        plan_.statementRegions[block].push_back(current_);
      }
      visitOperand(block, attempt);
    }
  }

  /// The last statement of `({ ... })` is its value, unless that has none.
  void visitStatementExpression(StmtExpr *expression) {
    const CompoundStmt *block = expression->getSubStmt();
    const Stmt *last = nullptr;
    for (const Stmt *statement : block->body())
      if (!isa<NullStmt>(statement)) last = statement;
    for (Stmt *statement : block->body()) {
      if (statement == last && !expression->getType()->isVoidType())
        visitOperand(statement, expression);
      else
        visitStatement(statement);
    }
  }

  void visitChildren(Stmt *node) {
    if (auto *attempt = dyn_cast<CXXTryStmt>(node)) return visitTry(attempt);
    if (auto *expression = dyn_cast<StmtExpr>(node)) return visitStatementExpression(expression);
    if (auto *query = dyn_cast<CallExpr>(node); query && annotatedValue(query, kSynchedAnnotation))
      plan_.synchedQueries[query] = current_->syncRegion();
    jumps_.enter(node, current_);
    auto *lambda = dyn_cast<LambdaExpr>(node);
    for (Stmt *child : node->children())
      if (!lambda || child != lambda->getBody()) visitChild(node, child);
    jumps_.leave(node);
  }

  void visitChild(Stmt *parent, Stmt *child) {
    if (!child) return;
    if (isSubstatement(parent, child))
      visitStatement(child);
    else
      visitOperand(child, parent);
  }

  void visitOperand(Stmt *node, const Stmt *parent) {
    const std::size_t takenBefore = taken_.size();
    for (const Keyword &keyword : take(node)) reportInOperand(keyword, parent);
    visitChildren(node);
    taken_.resize(takenBefore);
  }

  void reportInOperand(const Keyword &keyword, const Stmt *parent) {
    StringRef place;
    if (isa_and_present<ReturnStmt>(parent)) place = "be returned";
    if (isa_and_present<IfStmt, WhileStmt, DoStmt, SwitchStmt>(parent)) place = "be used in a condition";
    if (isa_and_present<Expr>(parent)) place = "be an operand";
    if (keyword.kind != Keyword::Spawn || place.empty()) return reportMisplaced(keyword, diagnostics_);
    diagnostics_.error(keyword.location,
                       "the result of '" + keyword.spelling() + "' cannot " + place +
                           ", since it is not ready until the sync; assign it to a variable");
  }

  FunctionDecl &function_;
  ASTContext &context_;
  KeywordTable &keywords_;
  Diagnostics &diagnostics_;
  FunctionPlan plan_;
  Jumps jumps_;
  Region *current_ = nullptr;
  std::vector<SourceLocation> taken_;
};

} // namespace

FunctionPlan planFunction(FunctionDecl &function, KeywordTable &keywords, Diagnostics &diagnostics) {
  return Planner(function, keywords, diagnostics).run();
}

void reportMisplaced(const Keyword &keyword, Diagnostics &diagnostics) {
  StringRef rule = "must begin a statement in a function";
  if (keyword.kind == Keyword::Scope) rule = "must be followed by a statement in a function";
  if (keyword.kind == Keyword::Spawn && keyword.cilk5)
    rule = "must come before a call that is a statement, the right side of an assignment or an initialiser";
  else if (keyword.kind == Keyword::Spawn)
    rule = "must come before a statement in a function, or before a call that is the right side of an "
           "assignment "
           "or the initialiser of an automatic variable";
  diagnostics.error(keyword.location, "'" + keyword.spelling() + "' " + rule);
}

} // namespace spawnsan
