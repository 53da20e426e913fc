// After a static `nowait` loop, each piece of the next follows its counterpart. That is slow to check, so the
// runtime is told which loops can have no such successor.
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_steps.h"
#include "runtime/abi/openmp.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Frontend/OpenMP/OMPConstants.h>
#include <llvm/IR/InstIterator.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr unsigned kScheduleArgument = 2;

bool startsLoop(const Value &value) {
  return calleeName(value).starts_with("__kmpc_for_static_init_") ||
         calleeName(value).starts_with("__kmpc_dispatch_init_");
}

/// An ordered loop is dispatched even if it is static.
bool startsStaticLoop(const Instruction &instruction) {
  if (!calleeName(instruction).starts_with("__kmpc_dispatch_init_")) return startsLoop(instruction);
  constexpr std::uint64_t kScheduleBits = 0xFF;
  constexpr std::array<std::uint64_t, 2> kOrderedStatic{65, 66};
  const auto *code = dyn_cast<ConstantInt>(instruction.getOperand(kScheduleArgument));
  return !code || is_contained(kOrderedStatic, code->getZExtValue() & kScheduleBits);
}

bool isBarrier(const Instruction &instruction) {
  return is_contained({"__kmpc_barrier", "__kmpc_cancel_barrier"}, calleeName(instruction));
}

bool endsLoopWithoutNowait(const Instruction &barrier) {
  constexpr std::uint64_t kKindBits = 0x1E0;
  constexpr std::uint64_t kOfLoop = 0x40;
  const auto *place = dyn_cast<GlobalVariable>(barrier.getOperand(0));
  return place && place->hasInitializer() &&
         (cast<ConstantInt>(place->getInitializer()->getAggregateElement(1))->getZExtValue() & kKindBits) ==
             kOfLoop;
}

/// Null unless the function is the body of a region.
const Instruction *forkOf(const Function &function) {
  for (const User *user : function.users())
    if (calleeName(*user).starts_with("__kmpc_fork_")) return cast<Instruction>(user);
  return nullptr;
}

class Series {
public:
  explicit Series(const Module &module) {
    const TargetLibraryInfoImpl library(Triple(module.getTargetTriple()));
    for (const Function &function : module) {
      const StringRef name = function.getName();
      const auto isPrefix = [&](StringRef prefix) { return name.starts_with(prefix); };
      LibFunc known{};
      const bool isStandard = function.isIntrinsic() || library.getLibFunc(name, known) ||
                              any_of(ArrayRef<StringRef>{"__", "omp_", "_ZSt", "_ZNS", "_ZNKS"}, isPrefix);
      const auto mayShare = [](const Instruction &at) {
        return startsStaticLoop(at) || (isa<CallBase>(at) && cast<CallBase>(at).isIndirectCall());
      };
      if (function.isDeclaration() ? !isStandard : any_of(instructions(function), mayShare))
        sharers_.insert(&function);
    }
    for (std::size_t next = 0; next < sharers_.size(); ++next)
      for (const Use &use : sharers_[next]->uses())
        if (const auto *call = dyn_cast<CallBase>(use.getUser()); call && call->isCallee(&use))
          sharers_.insert(call->getFunction());
  }

  /// `end` is where the loop that `start` begins is over.
  [[nodiscard]] bool mayGoOn(const Instruction &start, const Instruction &end) const {
    const Instruction *fork = forkOf(*start.getFunction());
    const DebugLoc &place = start.getDebugLoc();
    // The two are one directive.
    if (fork && place && fork->getDebugLoc() && fork->getDebugLoc().getLine() == place.getLine() &&
        count_if(instructions(start.getFunction()), startsLoop) == 1)
      return false;

    bool hasSharingCall = false;
    bool mayBeNowait = false;
    SmallSetVector<const Instruction *, 16> pending;
    pending.insert(end.getNextNode());
    for (std::size_t next = 0; next < pending.size(); ++next) {
      const Instruction *at = pending[next];
      bool isExclusive = false;
      for (; !at->isTerminator() && !isBarrier(*at); at = at->getNextNode()) {
        if (startsStaticLoop(*at)) return true;
        if (calleeName(*at).contains("critical")) isExclusive = !calleeName(*at).contains("_end_");
        hasSharingCall |= !isExclusive && mayShare(*at);
      }
      hasSharingCall |= !isExclusive && mayShare(*at);
      if (isa<ReturnInst>(at) && !fork) return true;
      mayBeNowait |= isa<ReturnInst>(at) || (isBarrier(*at) && !endsLoopWithoutNowait(*at));
      if (!at->isTerminator()) continue;
      for (const BasicBlock *successor : successors(at))
        if (!successor->isEHPad()) pending.insert(&successor->front());
    }
    return hasSharingCall && mayBeNowait;
  }

private:
  [[nodiscard]] bool mayShare(const Instruction &instruction) const {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && (call->isIndirectCall() || sharers_.contains(call->getCalledFunction()));
  }

  SetVector<const Function *> sharers_; ///< A call to one may come to a static loop.
};

} // namespace

bool hasStaticChunks(const Instruction &start) {
  using Code = omp::OMPScheduleType;
  constexpr std::uint64_t kAlgorithmBits = to_underlying(Code::ModifierUnordered) - 1;
  const auto *code = dyn_cast<ConstantInt>(start.getOperand(kScheduleArgument));
  return code && (code->getZExtValue() & kAlgorithmBits) == to_underlying(Code::BaseStaticChunked);
}

void addScheduleFlag(Instruction &start, std::int32_t flag) {
  start.setOperand(kScheduleArgument,
                   IRBuilder<>(&start).CreateOr(start.getOperand(kScheduleArgument), flag));
}

void flagLastOfSeries(Module &module) {
  const Series series(module);
  const bool crossesPieces = any_of(
      ArrayRef<StringRef>{"__kmpc_ordered", "__kmpc_doacross_init", "__kmpc_task_allow_completion_event"},
      [&](StringRef name) { return module.getFunction(name) != nullptr; });
  for (Function &function : module) {
    MapVector<Instruction *, bool> goesOn;
    for (const auto &[start, end] : staticLoopsIn(function)) goesOn[start] |= series.mayGoOn(*start, *end);
    for (Instruction &start : instructions(function))
      if (calleeName(start).starts_with("__kmpc_dispatch_init_") && startsStaticLoop(start))
        goesOn[&start] = series.mayGoOn(start, start);
    for (const auto &[start, mayGoOn] : goesOn)
      if (!mayGoOn || crossesPieces)
        addScheduleFlag(*start, mayGoOn ? openmp::kCrossesPiecesFlag : openmp::kLastOfSeriesFlag);
  }
}

} // namespace spawnsan
