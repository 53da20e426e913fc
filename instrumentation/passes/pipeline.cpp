#include "instrumentation/passes/pipeline.h"

#include "instrumentation/passes/check/check_lowering.h"
#include "instrumentation/passes/ir/declarations.h"
#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/mark/access_marking.h"
#include "instrumentation/passes/mark/call_pinning.h"
#include "instrumentation/passes/mark/library_models.h"
#include "instrumentation/passes/mark/lifetimes.h"
#include "instrumentation/passes/mark/ownership.h"
#include "instrumentation/passes/mark/spawn_coverage.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "instrumentation/passes/optimise/call_effects.h"
#include "instrumentation/passes/optimise/independent_loops.h"
#include "instrumentation/passes/optimise/inert_spawns.h"
#include "instrumentation/passes/optimise/lent_locals.h"
#include "instrumentation/passes/optimise/range_checks.h"
#include "instrumentation/passes/outline/cilk5_main.h"
#include "instrumentation/passes/outline/serial_lowering.h"
#include "instrumentation/passes/outline/task_preparation.h"
#include "instrumentation/passes/parallel/base_cases.h"
#include "instrumentation/passes/parallel/migration.h"
#include "instrumentation/passes/parallel/parallel_lowering.h"
#include "instrumentation/passes/profile/instruction_counting.h"
#include "instrumentation/passes/profile/profile_lowering.h"
#include "instrumentation/passes/witness/witness_lowering.h"
#include "instrumentation/passes/witness/witness_steps.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Inlined frames are named from debug information, which by default has neither scopes nor classes.
void recordLinkageName(Function &function) {
  if (DISubprogram *scope = function.getSubprogram();
      scope && scope->getLinkageName().empty() && function.getName().starts_with("_Z"))
    scope->replaceLinkageName(MDString::get(function.getContext(), function.getName()));
}

/// An ifunc's resolver runs before thread-local storage exists.
bool canBeChecked(const Function &function) {
  return !function.hasFnAttribute(Attribute::Naked) && none_of(function.users(), IsaPred<GlobalIFunc>);
}

void dropMarks(Function &function, function_ref<bool(MarkKind)> isDropped) {
  for (const Mark mark : marksIn(function))
    if (isDropped(mark.kind)) mark.call->eraseFromParent();
}

/// Runs before any optimisation.
struct OutlineAndMark : PassInfoMixin<OutlineAndMark> {
  Mode mode;
  std::shared_ptr<const SourceFacts> facts;
  bool isWitness; ///< Witness mode is check mode with additions.

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const {
    auto &functionAnalyses = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    if (mode == Mode::Check) exposeLibraryCalls(module);
    if (mode == Mode::Check || mode == Mode::Profile)
      lowerOpenMp(module, *facts, mode == Mode::Check ? SimdLoops::Marked : SimdLoops::Kept);
    const auto declarations = globalDeclarations(module);
    const auto programsOwn = to_vector(make_pointer_range(module));
    if (mode == Mode::Check) recordSpawnCoverage(module, *facts);
    for (Function *function : programsOwn) {
      if (mode == Mode::Check)
        pinCallee(*function, functionAnalyses.getResult<TargetLibraryAnalysis>(*function));
      if (function->isDeclaration()) continue;
      const bool isChecked = mode == Mode::Check && canBeChecked(*function);
      const DeclarationId id = declarations.lookup(function);
      if (mode == Mode::Profile) recordLinkageName(*function);
      const Outlined outlined = outline(*function);
      for (Function *part : outlined.functions) {
        if (isChecked)
          mark(*part, id != 0 && facts->optsOut(id),
               functionAnalyses.getResult<TargetLibraryAnalysis>(*part));
        else
          dropMarks(*part, [](MarkKind) { return true; });
      }
      if (isWitness) addSchedulerSpawns(outlined);
    }
    if (isWitness) addStepHooks(module, *facts);
    if (mode == Mode::Parallel) prepareForMigration(module);
    return PreservedAnalyses::none();
  }

  Outlined outline(Function &function) const {
    const bool hasTasks = !markersIn(function, Marker::RegionBegin).empty();
    if (hasTasks) prepareTasks(function, *facts);
    markBlockLifetimes(function, *facts);
    if (!hasTasks) return {{}, {&function}};
    Outlined outlined = outlineTasks(function, *facts);
    if (isWitness) addSchedulerSyncs(outlined);
    if (mode == Mode::Profile) addProfileHooks(outlined);
    if (mode == Mode::Parallel)
      lowerInParallel(outlined);
    else
      lowerSerially(outlined, mode);
    return outlined;
  }

  static void mark(Function &function, bool optsOut, const TargetLibraryInfo &library) {
    function.addFnAttr(kMarkedAttribute);
    recordLinkageName(function);
    pinCalls(function, library);
    markFrameLifetimes(function);
    dropMarksOfPrivateLocals(function);
    // Its locals are still born, since checked code may be handed their addresses.
    if (optsOut)
      dropMarks(function, [](MarkKind kind) {
        return is_contained({MarkKind::Read, MarkKind::Write, MarkKind::Death}, kind);
      });
    else
      markAccesses(function);
    modelLibraryCalls(function, optsOut);
    markOwnership(function);
  }
};

/// Runs after each round of inlining. Once a closure is in registers, what it captured is private in turn.
struct FreePrivateLocals : PassInfoMixin<FreePrivateLocals> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    dropMarksOfPrivateLocals(function);
    do {
      analyses.invalidate(function, PreservedAnalyses::allInSet<CFGAnalyses>());
      SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
    } while (dropMarksOfPrivateLocals(function));
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// Runs once inlining is over.
struct AnalyseCalls : PassInfoMixin<AnalyseCalls> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    dropMarksOfLentLocals(module);
    inferEffects(module);
    dropInertSpawns(module);
    addSerialTwins(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
    return PreservedAnalyses::none();
  }
};

/// Runs before the vectoriser, which leaves a loop with a mark in it alone.
struct FormRanges : PassInfoMixin<FormRanges> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    formRangeChecks(function, analyses);
    return PreservedAnalyses::none();
  }
};

struct Finish : PassInfoMixin<Finish> {
  Mode mode;
  std::shared_ptr<const SourceFacts> facts;

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) const {
    if (mode == Mode::Check) lowerChecks(module, *facts);
    if (mode == Mode::Profile) countInstructions(module, *facts, canBeChecked);
    if (mode == Mode::Parallel) splitOffBaseCases(module);
    takeCilk5Options(module);
    dropDeclarations(module);
    return PreservedAnalyses::none();
  }
};

} // namespace

void registerPasses(PassBuilder &builder, Mode mode, const std::shared_ptr<const SourceFacts> &facts) {
  const bool isWitness = mode == Mode::Witness;
  if (isWitness) mode = Mode::Check;
  builder.registerPipelineStartEPCallback([=](ModulePassManager &passes, OptimizationLevel) {
    passes.addPass(OutlineAndMark{{}, mode, facts, isWitness});
  });
  builder.registerOptimizerLastEPCallback(
      [=](ModulePassManager &passes, OptimizationLevel, auto... /*ltoPhase*/) {
        passes.addPass(Finish{{}, mode, facts});
      });
  if (mode != Mode::Check) return;

  builder.registerCGSCCOptimizerLateEPCallback([](CGSCCPassManager &passes, OptimizationLevel level) {
    if (level != OptimizationLevel::O0) passes.addPass(createCGSCCToFunctionPassAdaptor(FreePrivateLocals()));
  });
  builder.registerOptimizerEarlyEPCallback(
      [=](ModulePassManager &passes, OptimizationLevel level, auto... /*ltoPhase*/) {
        if (level == OptimizationLevel::O0 || isWitness) return;
        passes.addPass(AnalyseCalls());
        passes.addPass(createModuleToFunctionPassAdaptor(LoopSimplifyPass()));
        passes.addPass(createModuleToFunctionPassAdaptor(FormRanges()));
      });
  // It lets a copy share its original's address where that makes no difference to a serial run.
  builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
      [](StringRef pass, const Any &) { return pass != "MemCpyOptPass"; });
}

} // namespace spawnsan
