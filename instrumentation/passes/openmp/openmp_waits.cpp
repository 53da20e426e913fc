// The runtime lets other members run at atomics and locks. A wait on a plain or volatile flag has neither. It
// is a race, but the run must get far enough to show it.
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/strands.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Follows a loop's exits back through its private locals.
class Exits {
public:
  explicit Exits(const Loop &loop) : loop_(loop) {
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block)
        if (auto *store = dyn_cast<StoreInst>(&instruction))
          stores_[getUnderlyingObject(store->getPointerOperand())].push_back(store);
  }

  /// Only a change to memory that the loop does not seem to write can end it.
  bool dependOnFlag() {
    SmallVector<BasicBlock *> exits;
    loop_.getExitingBlocks(exits);
    return none_of(exits,
                   [&](BasicBlock *exit) {
                     return !isa<InvokeInst>(exit->getTerminator()) && changesAlone(exit->getTerminator());
                   }) &&
           readsFlag_;
  }

private:
  bool changesAlone(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop_.contains(instruction)) return false;
    // A value that depends on itself is a counter.
    if (const auto [entry, isNew] = isOnPath_.try_emplace(instruction, true); !isNew) return entry->second;
    if (isa<CallBase>(instruction) || instruction->isAtomic()) return true;
    SmallVector<Value *> sources(instruction->operands());
    if (auto *load = dyn_cast<LoadInst>(instruction)) {
      Value *object = getUnderlyingObject(load->getPointerOperand());
      auto *local = dyn_cast<AllocaInst>(object);
      readsFlag_ |= !local || !marksIfPrivate(*local);
      append_range(sources, stores_.lookup(object));
    }
    const bool changes = any_of(sources, [&](Value *source) { return changesAlone(source); });
    isOnPath_[instruction] = false;
    return changes;
  }

  const Loop &loop_;
  DenseMap<const Value *, SmallVector<StoreInst *>> stores_;
  DenseMap<Instruction *, bool> isOnPath_;
  bool readsFlag_ = false;
};

} // namespace

void markPolls(Function &function, bool areAtomicsChecked) {
  SmallVector<std::pair<Instruction *, DebugLoc>> polls;
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (Exits(*loop).dependOnFlag())
      polls.emplace_back(&*loop->getHeader()->getFirstInsertionPt(), loop->getStartLoc());
  for (Instruction &instruction : instructions(function)) {
    if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
        isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0))))
      continue;
    if (instruction.isAtomic() ? !areAtomicsChecked : instruction.isVolatile())
      polls.emplace_back(&instruction, instruction.getDebugLoc());
  }
  for (const auto &[position, place] : polls) {
    IRBuilder<> builder(position);
    builder.SetCurrentDebugLocation(place);
    callRuntime(builder, HOOK(poll));
  }
}

} // namespace spawnsan
