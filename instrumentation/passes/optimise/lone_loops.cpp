#include "instrumentation/passes/optimise/lone_loops.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/loop_twins.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool isIn(const Instruction &call, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return calleeName(call).starts_with(prefix); });
}

} // namespace

std::optional<SmallVector<Mark>> readsAroundIfLone(ArrayRef<BasicBlock *> loop, Function &function) {
  const StringRef launch = function.hasOneUse() ? entryPointOf(*function.user_back()) : "";
  const bool isRegion = launch == "kmpc_fork_call";
  if (!isRegion && launch != "kmpc_omp_task_alloc") return std::nullopt;
  SmallVector<Instruction *, 2> starts;
  SmallVector<Instruction *, 2> passedOnce;
  SmallVector<Mark> reads;
  for (Instruction &instruction : instructions(function)) {
    if (isIn(instruction, {"llvm.threadlocal"})) return std::nullopt;
    if (is_contained(loop, instruction.getParent())) continue;
    if (isIn(instruction, {"__spawnsan_kmpc_for_static_init_", "__spawnsan_kmpc_dispatch_init_"}))
      starts.push_back(&instruction);
    if (isIn(instruction, {"__spawnsan_kmpc_for_static_fini", "__spawnsan_kmpc_dispatch_init_"}))
      passedOnce.push_back(&instruction);
    const auto mark = Mark::of(instruction);
    if (mark && mark->kind == MarkKind::Read) reads.push_back(*mark);
    if (mark ? !is_contained({MarkKind::Read, MarkKind::Birth, MarkKind::Death}, mark->kind)
             : !fitsInTwin(instruction) &&
                   !isIn(instruction, {"__spawnsan_kmpc_for_static_", "__spawnsan_kmpc_dispatch_",
                                       "__spawnsan_kmpc_barrier", HOOK(openmp_has_more).name}))
      return std::nullopt;
  }
  const auto leadsBack = [&](Instruction *passed) {
    return isPotentiallyReachable(passed->getNextNode(), starts.front());
  };
  if (starts.size() != (isRegion ? 1 : 0) || any_of(passedOnce, leadsBack)) return std::nullopt;
  return reads;
}

/// The optimiser may keep the index in two widths.
bool stepsOnlyItsIndex(const Loop &loop, ScalarEvolution &evolution) {
  Type *narrow = Type::getInt32Ty(evolution.getContext());
  SmallPtrSet<const SCEV *, 2> starts;
  for (PHINode &merge : loop.getHeader()->phis()) {
    if (!evolution.isSCEVable(merge.getType())) continue;
    const auto *progression = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&merge));
    if (!progression) continue;
    if (!merge.getType()->isIntegerTy()) return false;
    starts.insert(evolution.getTruncateOrZeroExtend(progression->getStart(), narrow));
  }
  return starts.size() == 1;
}

bool isAlikeForAll(Mark read) {
  const Value *pointer = read.address()->stripInBoundsConstantOffsets();
  if (isa<AllocaInst>(pointer)) return true;
  while (const auto *load = dyn_cast<LoadInst>(pointer))
    pointer = load->getPointerOperand()->stripInBoundsConstantOffsets();
  return isa<Argument, GlobalVariable>(pointer);
}

} // namespace spawnsan
