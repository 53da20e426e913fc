// Finds the loops that only another thread can end, such as `while (!ready) {}`. Members run one at a time,
// so such a loop must make way; and what follows it is ordered in a way that the detector does not know.
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/locks.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// A const member of std::atomic, or the test_and_set of an atomic_flag.
bool isAtomicQuery(StringRef name) {
  return name.contains("atomic") && (name.starts_with("_ZNKSt") || name.starts_with("_ZNVKSt") ||
                                     (name.starts_with("_ZN") && name.contains("12test_and_set")));
}

/// A constructor or the destructor, by its letter in the mangled name, of std::lock_guard or its relatives.
bool isGuardMember(StringRef name, StringRef letter) {
  return (name.starts_with("_ZNSt10lock_guardI") || name.starts_with("_ZNSt11unique_lockI") ||
          name.starts_with("_ZNSt11scoped_lockI")) &&
         (name.contains(("E" + letter + "1E").str()) || name.contains(("E" + letter + "2E").str()));
}

bool usesLock(StringRef name, LockUse use) {
  const LockFunction *row = lockFunctionNamed(name);
  return row && row->use == use;
}

/// As when a spin lock is taken. Any other update makes progress of its own.
bool triesToSetFlag(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getOperation() == AtomicRMWInst::Xchg;
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange && isa<Constant>(exchange->getCompareOperand());
}

class WaitAnalysis {
public:
  explicit WaitAnalysis(const Loop &loop) : loop_(loop) {}

  /// Nothing that the loop does changes which way it goes the next time round.
  bool isWait() {
    for (BasicBlock *block : loop_.blocks())
      if (!all_of(*block, [&](Instruction &instruction) { return isIdle(instruction); })) return false;
    for (BasicBlock *block : loop_.blocks())
      if (Instruction *branch = block->getTerminator();
          branch->getNumSuccessors() > 1 && !isa<InvokeInst>(branch) && feedsItself(branch->getOperand(0)))
        return false;
    return readsShared_;
  }

  [[nodiscard]] bool isSynchronised() const { return isSynchronised_; }

private:
  /// Null for memory that others may reach.
  AllocaInst *privateLocalAt(Value *address) {
    auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(address));
    if (!local) return nullptr;
    const auto [entry, isNew] = isPrivate_.try_emplace(local);
    if (isNew) entry->second = marksIfPrivate(*local).has_value();
    return entry->second ? local : nullptr;
  }

  bool isIdle(Instruction &instruction) {
    if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      if (AllocaInst *local = privateLocalAt(store->getPointerOperand())) {
        stores_[local].push_back(store);
        return true;
      }
      // What it does on its way out, as in `if (ready) { ready = 0; done = 1; }`.
      return any_of(*store->getParent(), [&](Instruction &other) {
        auto *flag = dyn_cast<StoreInst>(&other);
        return flag && isa<Constant>(flag->getValueOperand()) && privateLocalAt(flag->getPointerOperand()) &&
               loop_.getLoopLatch() != flag->getParent();
      });
    }
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return triesToSetFlag(instruction);
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call) return !isa<VAArgInst>(instruction);
    if (call->isInlineAsm()) return call->arg_empty() && call->getType()->isVoidTy();
    if (isa<IntrinsicInst>(call)) return !isa<MemIntrinsic>(call);
    const StringRef name = calleeName(*call);
    isSynchronised_ |= takesLock(name);
    return takesLock(name) || releasesLock(name) || pauses(name) || isAtomicQuery(name) ||
           name == "omp_get_num_threads";
  }

  /// Whether the value depends on one that depends on itself, as a counter does.
  bool feedsItself(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop_.contains(instruction)) return false;
    if (const auto [entry, isNew] = isOnPath_.try_emplace(instruction, true); !isNew) return entry->second;

    SmallVector<Value *> sources(instruction->operands());
    auto *load = dyn_cast<LoadInst>(instruction);
    if (AllocaInst *local = load ? privateLocalAt(load->getPointerOperand()) : nullptr) {
      append_range(sources, stores_.lookup(local));
    } else if (instruction->isAtomic() || isAtomicQuery(calleeName(*instruction))) {
      readsShared_ = isSynchronised_ = true;
    } else if (load) {
      readsShared_ = true;
    }
    const bool isCircular = any_of(sources, [&](Value *source) { return feedsItself(source); });
    isOnPath_[instruction] = false;
    return isCircular;
  }

  const Loop &loop_;
  DenseMap<AllocaInst *, bool> isPrivate_;
  DenseMap<AllocaInst *, SmallVector<StoreInst *>> stores_;
  DenseMap<Instruction *, bool> isOnPath_;
  bool readsShared_ = false;
  bool isSynchronised_ = false;
};

bool mayPoll(const Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return load && (load->isAtomic() || load->isVolatile()) && !isa<AllocaInst>(load->getPointerOperand());
}

} // namespace

bool takesLock(StringRef name) { return usesLock(name, LockUse::Takes) || isGuardMember(name, "C"); }

bool releasesLock(StringRef name) { return usesLock(name, LockUse::Releases) || isGuardMember(name, "D"); }

bool sleeps(StringRef name) {
  return name.starts_with("_ZNSt11this_thread9sleep_for") ||
         is_contained({"sleep", "usleep", "nanosleep"}, name);
}

bool pauses(StringRef name) {
  return sleeps(name) ||
         is_contained({"__kmpc_flush", "__kmpc_omp_taskyield", "sched_yield", "_ZNSt11this_thread5yieldEv"},
                      name);
}

void markSpinWaits(Function &function) {
  struct Edge {
    BasicBlock *from;
    BasicBlock *header;
    DebugLoc place;
    bool goesRound;
    bool isSynchronised;
  };
  SmallVector<Edge> edges;
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (WaitAnalysis analysis(*loop); analysis.isWait())
      for (BasicBlock *from : predecessors(loop->getHeader()))
        edges.push_back(
            {from, loop->getHeader(), loop->getStartLoc(), loop->contains(from), analysis.isSynchronised()});

  IRBuilder<> builder(function.getContext());
  for (const Edge &edge : edges) {
    BasicBlock *between =
        edge.from->getSingleSuccessor() ? edge.from : SplitBlockPredecessors(edge.header, edge.from, "");
    if (!between) continue; // A computed goto.
    builder.SetInsertPoint(between->getTerminator());
    builder.SetCurrentDebugLocation(edge.place);
    if (edge.goesRound)
      callRuntime(builder, HOOK(openmp_keep_waiting));
    else
      callRuntime(builder, HOOK(openmp_begin_wait), builder.getInt32(edge.isSynchronised ? 1 : 0));
  }
  // For the waits that do more than wait, or that are spread over functions.
  for (Instruction &instruction : instructions(function)) {
    if (!mayPoll(instruction)) continue;
    builder.SetInsertPoint(&instruction);
    callRuntime(builder, HOOK(openmp_poll));
  }
}

} // namespace spawnsan
