#include "instrumentation/frontend/openmp_directives.h"

#include "instrumentation/frontend/clang_versions.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Config/llvm-config.h>

namespace spawnsan {
using namespace clang;

namespace {

constexpr bool kIsClang19 = LLVM_VERSION_MAJOR < 20;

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

/// Each member gets a buffer of its own for the partial results, which the others were to read.
void warnOfSeparateScan(const OMPExecutableDirective &directive, DiagnosticsEngine &engine) {
  if (!isa<OMPForDirective, OMPForSimdDirective>(directive)) return;
  for (const auto *clause : directive.getClausesOfKind<OMPReductionClause>()) {
    if (clause->getModifier() != OMPC_REDUCTION_inscan) continue;
    engine.Report(clause->getBeginLoc(),
                  engine.getCustomDiagID(
                      DiagnosticsEngine::Warning,
                      "Clang 19 computes a wrong scan in a 'for' that several threads meet, unless it is "
                      "combined with its 'parallel'"));
  }
}

OMPLoopBasedDirective::HelperExprs helpersOf(OMPLoopDirective &taskloop) {
  OMPLoopBasedDirective::HelperExprs helpers{};
  helpers.IterationVarRef = taskloop.getIterationVariable();
  helpers.LastIteration = taskloop.getLastIteration();
  helpers.NumIterations = taskloop.getNumIterations();
  helpers.CalcLastIteration = taskloop.getCalcLastIteration();
  helpers.PreCond = taskloop.getPreCond();
  helpers.Cond = taskloop.getCond();
  helpers.Init = taskloop.getInit();
  helpers.Inc = taskloop.getInc();
  helpers.IL = taskloop.getIsLastIterVariable();
  helpers.LB = taskloop.getLowerBoundVariable();
  helpers.UB = taskloop.getUpperBoundVariable();
  helpers.ST = taskloop.getStrideVariable();
  helpers.EUB = taskloop.getEnsureUpperBound();
  helpers.NLB = taskloop.getNextLowerBound();
  helpers.NUB = taskloop.getNextUpperBound();
  append_range(helpers.Counters, taskloop.counters());
  append_range(helpers.PrivateCounters, taskloop.private_counters());
  append_range(helpers.Inits, taskloop.inits());
  append_range(helpers.Updates, taskloop.updates());
  append_range(helpers.Finals, taskloop.finals());
  append_range(helpers.DependentCounters, taskloop.dependent_counters());
  append_range(helpers.DependentInits, taskloop.dependent_inits());
  append_range(helpers.FinalsConditions, taskloop.finals_conditions());
  helpers.PreInits = taskloop.getPreInits();
  return helpers;
}

template <class... Kinds> SmallVector<OMPClause *> clausesOf(const OMPExecutableDirective &directive) {
  return to_vector(make_filter_range(directive.clauses(), llvm::IsaPred<Kinds...>));
}

class Mender {
public:
  Mender(AstBuilder &builder, OpenMpRuntime runtime, Diagnostics &diagnostics)
      : builder_(builder), context_(builder.context()), runtime_(runtime), diagnostics_(diagnostics) {}

  /// Returns what takes its place.
  Stmt *mend(Stmt *node) {
    if (!node || isa<LambdaExpr>(node)) return node;
    if (unorderedBodies_.erase(node))
      return builder_.block({marker(OpenMpPromise::AnyOrder, *node), mend(node)}, node->getSourceRange());
    if (auto *loop = dyn_cast<OMPLoopDirective>(node);
        loop && runtime_ == OpenMpRuntime::Own &&
        (isWrittenAsLoop(*loop) || loop->hasClausesOfKind<OMPOrderClause>()))
      unorderedBodies_.insert(loop->getBody());
    // A directive's body is not among its children.
    if (auto *captured = dyn_cast<CapturedStmt>(node)) {
      Stmt *body = mend(captured->getCapturedStmt());
      if (body == captured->getCapturedStmt()) return node;
      captured->getCapturedDecl()->setBody(body);
      return withBody(*captured, body);
    }
    for (Stmt *&child : node->children())
      if (Stmt *mended = mend(child); mended != child) child = mended;
    auto *directive = dyn_cast<OMPExecutableDirective>(node);
    if (!directive) return node;
    if (kIsClang19) warnOfSharedSections(*directive);
    if (kIsClang19) warnOfSeparateScan(*directive, context_.getDiagnostics());
    if (runtime_ == OpenMpRuntime::Own) widenLanes(*directive);
    if (Stmt *whole = restoreDroppedCode(*directive)) return whole;
    if (runtime_ != OpenMpRuntime::Own) return node;
    SmallVector<Stmt *> parts;
    const auto promise = weakerPromiseOf(*directive);
    if (promise) parts.push_back(marker(OpenMpPromise::Begin, *node));
    if (mayBeDealtAnyhow(*directive)) parts.push_back(marker(OpenMpPromise::AnyDealing, *node));
    parts.push_back(node);
    if (promise) parts.push_back(marker(*promise, *node));
    return parts.size() == 1 ? node : builder_.block(parts, node->getSourceRange());
  }

private:
  CapturedStmt *withBody(CapturedStmt &captured, Stmt *body) {
    return CapturedStmt::Create(context_, body, captured.getCapturedRegionKind(),
                                to_vector(captured.captures()), to_vector(captured.capture_inits()),
                                captured.getCapturedDecl(),
                                const_cast<RecordDecl *>(captured.getCapturedRecordDecl()));
  }

  Expr *marker(OpenMpPromise promise, const Stmt &directive) {
    const SourceLocation at = directive.getBeginLoc();
    return builder_.call(Marker::OpenMpPromise, {builder_.integer(static_cast<int>(promise), at)}, at);
  }

  /// `simdlen` is only a wish, but Clang passes on no `safelen` beside it.
  static void widenLanes(const OMPExecutableDirective &directive) {
    if (const auto *safe = directive.getSingleClause<OMPSafelenClause>())
      for (OMPClause *wished : clausesOf<OMPSimdlenClause>(directive))
        *wished->children().begin() = safe->getSafelen();
  }

  /// Clang deals these statically, but their schedules are not reproducible, or not consistent with a `for`.
  static bool mayBeDealtAnyhow(const OMPExecutableDirective &directive) {
    if (const auto *loop = dyn_cast<OMPGenericLoopDirective>(&directive)) {
      const auto *bind = loop->getSingleClause<OMPBindClause>();
      return !bind || bind->getBindKind() == OMPC_BIND_parallel;
    }
    if (isa<OMPForDirective>(directive) && isWrittenAsLoop(directive)) return true;
    const auto *schedule = directive.getSingleClause<OMPScheduleClause>();
    if (!isa<OMPForDirective>(directive) || directive.hasClausesOfKind<OMPOrderedClause>() ||
        (schedule && schedule->getScheduleKind() != OMPC_SCHEDULE_static))
      return false;
    const auto *order = directive.getSingleClause<OMPOrderClause>();
    return order ? order->getModifier() == OMPC_ORDER_MODIFIER_unconstrained
                 : schedule && llvm::is_contained({schedule->getFirstScheduleModifier(),
                                                   schedule->getSecondScheduleModifier()},
                                                  OMPC_SCHEDULE_MODIFIER_simd);
  }

  static std::optional<OpenMpPromise> weakerPromiseOf(const OMPExecutableDirective &directive) {
    if (isa<OMPForDirective, OMPForSimdDirective, OMPSectionsDirective>(directive) &&
        directive.hasClausesOfKind<OMPNowaitClause>() && directive.hasClausesOfKind<OMPLastprivateClause>())
      return OpenMpPromise::NoOrder;
    // The operation itself has this order, and the flush would give it to other atomics too.
    if (isa<OMPAtomicDirective>(directive) &&
        !clausesOf<OMPAcquireClause, OMPReleaseClause, OMPAcqRelClause>(directive).empty())
      return OpenMpPromise::NoOrder;
    if (directive.hasClausesOfKind<OMPAcquireClause>()) return OpenMpPromise::OnlyAcquires;
    if (directive.hasClausesOfKind<OMPReleaseClause>()) return OpenMpPromise::OnlyReleases;
    return std::nullopt;
  }

  /// Null if Clang drops nothing of it.
  Stmt *restoreDroppedCode(OMPExecutableDirective &directive) {
    const SourceLocation begin = directive.getBeginLoc();
    const SourceLocation end = directive.getEndLoc();
    // With no device to move data to, the dependences are all that is left.
    if (isa<OMPTargetEnterDataDirective, OMPTargetExitDataDirective, OMPTargetUpdateDirective>(directive) &&
        directive.hasClausesOfKind<OMPDependClause>() && context_.getLangOpts().OMPTargetTriples.empty() &&
        runtime_ == OpenMpRuntime::Own)
      return OMPTaskwaitDirective::Create(context_, begin, end,
                                          clausesOf<OMPDependClause, OMPNowaitClause>(directive));
    // Clang would order only the lanes.
    if (isa<OMPOrderedDirective>(directive) && directive.hasClausesOfKind<OMPThreadsClause>() &&
        directive.hasClausesOfKind<OMPSIMDClause>() && runtime_ == OpenMpRuntime::Own)
      return OMPOrderedDirective::Create(context_, begin, end, clausesOf<OMPThreadsClause>(directive),
                                         withBody(*directive.getInnermostCapturedStmt(), &directive));
    if (!kIsClang19) return nullptr;
    if (auto *loop = dyn_cast<OMPMaskedTaskLoopDirective>(&directive))
      return asMaster<OMPMasterTaskLoopDirective>(*loop, loop->hasCancel());
    if (auto *loop = dyn_cast<OMPMaskedTaskLoopSimdDirective>(&directive))
      return asMaster<OMPMasterTaskLoopSimdDirective>(*loop);
    if (auto *loop = dyn_cast<OMPParallelMaskedTaskLoopDirective>(&directive))
      return asMaster<OMPParallelMasterTaskLoopDirective>(*loop, loop->hasCancel());
    if (auto *loop = dyn_cast<OMPParallelMaskedTaskLoopSimdDirective>(&directive))
      return asMaster<OMPParallelMasterTaskLoopSimdDirective>(*loop);
    return nullptr;
  }

  /// Clang 19 emits no code for a combined `masked taskloop`.
  template <class Master> Stmt *asMaster(OMPLoopDirective &loop, auto... hasCancel) {
    constexpr const char *kFault = "Clang 19 drops the loop of a combined 'masked taskloop'; "
                                   "make 'taskloop' a directive of its own";
    DiagnosticsEngine &engine = context_.getDiagnostics();
    if (loop.hasClausesOfKind<OMPFilterClause>())
      diagnostics_.error(loop.getBeginLoc(), kFault);
    else
      engine.Report(loop.getBeginLoc(), engine.getCustomDiagID(DiagnosticsEngine::Warning,
                                                               "this build runs the loop, but plain %0"))
          << kFault;
    return Master::Create(context_, loop.getBeginLoc(), loop.getEndLoc(), loop.getLoopsNumber(),
                          loop.clauses(), loop.getAssociatedStmt(), helpersOf(loop), hasCancel...);
  }

  AstBuilder &builder_;
  ASTContext &context_;
  OpenMpRuntime runtime_;
  Diagnostics &diagnostics_;
  llvm::SmallPtrSet<const Stmt *, 4> unorderedBodies_; ///< Of the loops that are being mended.
};

} // namespace

void mendOpenMpDirectives(AstBuilder &builder, OpenMpRuntime runtime, Diagnostics &diagnostics) {
  if (builder.context().getLangOpts().OpenMP != 0)
    Mender(builder, runtime, diagnostics).mend(builder.function().getBody());
}

} // namespace spawnsan
