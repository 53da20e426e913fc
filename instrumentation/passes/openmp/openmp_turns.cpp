// Finds the loops that another thread may have to end, and that do more than wait: they poll a queue, call a
// function to read their flag, or draw tickets. Members run one at a time, so these must take turns.
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Where a value comes from. Of several sources, the last in this list decides.
enum class Source : std::uint8_t {
  Own,
  Plain,    ///< Memory that others can reach.
  Ticket,   ///< An atomic update.
  Flag,     ///< An atomic read, or one under a lock.
  Progress, ///< A counter or a compare-and-swap, with which a loop ends by itself.
};

using ResultSources = DenseMap<const Function *, Source>;

Source sourceOfResult(Function &function, ResultSources &known);

/// Follows values back through the private locals of one loop, or of a whole function.
class Slicer {
public:
  Slicer(Function &function, const Loop *loop, const DominatorTree &dominators, ResultSources &results)
      : loop_(loop), dominators_(dominators), results_(results) {
    for (BasicBlock *block : loop ? to_vector(loop->blocks()) : to_vector(make_pointer_range(function))) {
      for (Instruction &instruction : *block) {
        if (takesLock(calleeName(instruction))) acquisitions_.push_back(&instruction);
        if (releasesLock(calleeName(instruction))) releases_.push_back(&instruction);
        if (auto *store = dyn_cast<StoreInst>(&instruction))
          stores_[getUnderlyingObject(store->getPointerOperand())].push_back(store);
      }
    }
  }

  Source sourceOf(Value *value) {
    Source source = Source::Own;
    SmallPtrSet<const BasicBlock *, 4> counting;
    for (Instruction *part : slice(value, /*followsBranches=*/true)) {
      source = std::max(source, classify(*part));
      if (counts(*part)) counting.insert(part->getParent());
    }
    return !counting.empty() && eachRoundMeets(counting) ? Source::Progress : source;
  }

private:
  SmallSetVector<Instruction *, 16> slice(Value *root, bool followsBranches) {
    SmallSetVector<Instruction *, 16> parts;
    const auto add = [&](Value *value) {
      if (auto *part = dyn_cast_or_null<Instruction>(value); part && (!loop_ || loop_->contains(part)))
        parts.insert(part);
    };
    add(root);
    for (std::size_t next = 0; next < parts.size();) {
      Instruction *part = parts[next++];
      for_each(part->operand_values(), add);
      if (auto *load = dyn_cast<LoadInst>(part); load && isPrivate(load->getPointerOperand()))
        for_each(stores_.lookup(getUnderlyingObject(load->getPointerOperand())), add);
      if (!followsBranches) continue;
      if (isa<StoreInst>(part)) add(branchTo(part->getParent()));
      if (auto *choice = dyn_cast<PHINode>(part))
        for (BasicBlock *from : choice->blocks()) add(from->getTerminator());
    }
    return parts;
  }

  static Instruction *branchTo(BasicBlock *block) {
    SmallPtrSet<BasicBlock *, 8> seen;
    while ((block = block->getSinglePredecessor()) && seen.insert(block).second)
      if (Instruction *end = block->getTerminator(); end->getNumSuccessors() > 1 && !isa<InvokeInst>(end))
        return end;
    return nullptr;
  }

  Source classify(Instruction &part) {
    if (isa<AtomicCmpXchgInst>(part) || calleeName(part).contains("compare_exchange"))
      return Source::Progress;
    if (auto *update = dyn_cast<AtomicRMWInst>(&part))
      return update->getOperation() == AtomicRMWInst::Xchg ? Source::Flag : Source::Ticket;
    if (auto *call = dyn_cast<CallBase>(&part)) {
      if (calleeName(*call).starts_with("omp_test_")) return Source::Ticket;
      if (isLocked(part)) return Source::Flag;
      return call->getCalledFunction() ? sourceOfResult(*call->getCalledFunction(), results_) : Source::Own;
    }
    if (isa<StoreInst>(part)) return isLocked(part) ? Source::Flag : Source::Own;
    auto *load = dyn_cast<LoadInst>(&part);
    if (!load || isPrivate(load->getPointerOperand())) return Source::Own;
    const Value *object = getUnderlyingObject(load->getPointerOperand());
    if (object->getName().starts_with("_ZGV")) return Source::Own; // The guard of a static local.
    if (load->isAtomic() || isLocked(part)) return Source::Flag;
    return loop_ && !isa<AllocaInst>(object) ? Source::Plain : Source::Own;
  }

  bool counts(Instruction &part) {
    auto *store = dyn_cast<StoreInst>(&part);
    return loop_ && store && !isLocked(part) &&
           slice(store->getValueOperand(), /*followsBranches=*/false).contains(store);
  }

  /// A merge steps one index or the other.
  [[nodiscard]] bool eachRoundMeets(const SmallPtrSetImpl<const BasicBlock *> &blocks) const {
    SmallSetVector<const BasicBlock *, 16> reached;
    reached.insert(loop_->getHeader());
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (blocks.contains(reached[next])) continue;
      for (const BasicBlock *successor : successors(reached[next])) {
        if (successor == loop_->getHeader()) return false;
        if (loop_->contains(successor)) reached.insert(successor);
      }
    }
    return true;
  }

  [[nodiscard]] bool isLocked(const Instruction &part) const {
    return any_of(acquisitions_, [&](Instruction *acquisition) {
      return dominators_.dominates(acquisition, &part) && none_of(releases_, [&](Instruction *release) {
               return dominators_.dominates(acquisition, release) && dominators_.dominates(release, &part);
             });
    });
  }

  bool isPrivate(Value *address) {
    auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(address));
    if (!local) return false;
    const auto [entry, isNew] = isPrivate_.try_emplace(local);
    if (isNew) entry->second = marksIfPrivate(*local).has_value();
    return entry->second;
  }

  const Loop *loop_;
  const DominatorTree &dominators_;
  ResultSources &results_;
  SmallVector<Instruction *> acquisitions_;
  SmallVector<Instruction *> releases_;
  DenseMap<const Value *, SmallVector<StoreInst *>> stores_;
  DenseMap<AllocaInst *, bool> isPrivate_;
};

Source sourceOfResult(Function &function, ResultSources &known) {
  if (function.isDeclaration() || !known.try_emplace(&function, Source::Own).second)
    return known.lookup(&function);
  const DominatorTree dominators(function);
  Slicer slicer(function, nullptr, dominators, known);
  Source source = Source::Own;
  for (BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      source = std::max(source, slicer.sourceOf(block.getTerminator()));
  return known[&function] = source;
}

bool calls(const Loop &loop, function_ref<bool(StringRef)> matches) {
  return any_of(loop.blocks(), [&](BasicBlock *block) {
    return any_of(*block, [&](Instruction &instruction) { return matches(calleeName(instruction)); });
  });
}

/// For a loop that meets its team anyway, or that markSpinWaits() has dealt with.
bool passesControl(StringRef name) {
  return name.ends_with("_barrier") || name.starts_with("__kmpc_fork_") ||
         name == HOOK(openmp_keep_waiting).name;
}

Source sourceOfExits(const Loop &loop, const DominatorTree &dominators, ResultSources &results) {
  Slicer slicer(*loop.getHeader()->getParent(), &loop, dominators, results);
  SmallVector<BasicBlock *> exits;
  loop.getExitingBlocks(exits);
  Source source = Source::Own;
  for (BasicBlock *exit : exits)
    if (!isa<InvokeInst>(exit->getTerminator()))
      source = std::max(source, slicer.sourceOf(exit->getTerminator()));
  return source;
}

Hook<void> hookFor(const Loop &loop, Source source) {
  if (source != Source::Own && calls(loop, sleeps)) return HOOK(openmp_doze);
  return source != Source::Plain || calls(loop, pauses) ? HOOK(openmp_take_turns) : HOOK(openmp_go_round);
}

} // namespace

void markTurns(Module &module) {
  struct Turn {
    BasicBlock *header;
    DebugLoc place;
    bool mayWait;
    Hook<void> hook;
  };
  SmallVector<Turn> turns;
  ResultSources results;
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder()) {
      const Source source = sourceOfExits(*loop, dominators, results);
      // One that pauses may read its flag through a function in another file.
      const bool endsAlone = source == Source::Progress || (source == Source::Own && !calls(*loop, pauses));
      if (endsAlone || calls(*loop, passesControl)) continue;
      turns.push_back(
          {loop->getHeader(), loop->getStartLoc(), source == Source::Flag, hookFor(*loop, source)});
    }
  }
  for (const Turn &turn : turns) {
    IRBuilder<> builder(turn.header, turn.header->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(turn.place);
    if (turn.mayWait) callRuntime(builder, HOOK(openmp_may_wait));
    callRuntime(builder, turn.hook);
  }
}

} // namespace spawnsan
