#include "instrumentation/passes/mark/atomic_marking.h"

#include "instrumentation/passes/ir/marks.h"
#include "runtime/platform/assembly.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Support/Regex.h>

#include <atomic>

namespace spawnsan {
using namespace llvm;

namespace {

/// A function of libatomic. Clang calls the first four for an object that no instruction fits.
struct AtomicFunction {
  StringLiteral name;
  MarkKind kind;
  /// n the size, a the atomic object, i a buffer that is read, r one for a result, o an order. Without a size
  /// the object is a byte, and without an order the operation is seq_cst.
  StringLiteral parameters;
};

constexpr AtomicFunction kAtomicFunctions[] = {
    {"__atomic_load", MarkKind::AtomicRead, "naro"},
    {"__atomic_store", MarkKind::AtomicWrite, "naio"},
    {"__atomic_exchange", MarkKind::AtomicUpdate, "nairo"},
    {"__atomic_compare_exchange", MarkKind::AtomicUpdate, "naiioo"},
    {"atomic_flag_test_and_set", MarkKind::AtomicUpdate, "a"},
    {"atomic_flag_test_and_set_explicit", MarkKind::AtomicUpdate, "ao"},
    {"atomic_flag_clear", MarkKind::AtomicWrite, "a"},
    {"atomic_flag_clear_explicit", MarkKind::AtomicWrite, "ao"},
    {"atomic_thread_fence", MarkKind::Fence, "o"},
};

bool fits(char parameter, const Use &argument) {
  if (parameter == 'n') return argument->getType()->isIntegerTy(64);
  if (parameter == 'o') return argument->getType()->isIntegerTy(32);
  return argument->getType()->isPointerTy();
}

const AtomicFunction *atomicFunctionFor(const CallBase &call) {
  const auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!callee || !callee->isDeclaration()) return nullptr;
  for (const AtomicFunction &row : kAtomicFunctions)
    if (callee->getName() == row.name && std::ranges::equal(row.parameters, call.args(), fits)) return &row;
  return nullptr;
}

SmallVector<Value *, 2> argumentsFor(char letter, const AtomicFunction &row, const CallBase &call) {
  SmallVector<Value *, 2> arguments;
  for (const auto [parameter, argument] : zip(row.parameters, call.args()))
    if (parameter == letter) arguments.push_back(argument);
  return arguments;
}

/// The compiler's own counters, for coverage and profiles.
bool isCounter(const Value *address) {
  const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
  return global &&
         (global->getName().starts_with("__llvm_gcov") || global->getName().starts_with("__profc_"));
}

class AtomicFinder : public InstVisitor<AtomicFinder> {
public:
  AtomicFinder(Function &function, bool optsOut) : builder_(function.getContext()), optsOut_(optsOut) {}

  void markBefore(Instruction &instruction) {
    builder_.SetInsertPoint(&instruction);
    visit(instruction);
  }

  void visitLoadInst(LoadInst &load) {
    mark(MarkKind::AtomicRead, load.getPointerOperand(), load.getType(), load.getOrdering());
  }
  void visitStoreInst(StoreInst &store) {
    mark(MarkKind::AtomicWrite, store.getPointerOperand(), store.getValueOperand()->getType(),
         store.getOrdering());
  }
  void visitAtomicRMWInst(AtomicRMWInst &update) {
    mark(MarkKind::AtomicUpdate, update.getPointerOperand(), update.getType(), update.getOrdering());
  }
  /// One that fails in this run may succeed in another.
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &exchange) {
    mark(MarkKind::AtomicUpdate, exchange.getPointerOperand(), exchange.getNewValOperand()->getType(),
         exchange.getMergedOrdering());
  }
  /// A signal fence orders nothing between threads.
  void visitFenceInst(FenceInst &fence) {
    if (fence.getSyncScopeID() != SyncScope::SingleThread) markFence(valueOf(fence.getOrdering()));
  }
  void visitCallBase(CallBase &call) {
    if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
      markAssembly(call, *assembly);
    else if (const AtomicFunction *row = atomicFunctionFor(call))
      markLibraryCall(call, *row);
    else if (call.getCalledOperand()->getName() == platform::kFenceIntrinsic)
      markFence(valueOf(std::memory_order_seq_cst));
  }

private:
  Value *valueOf(std::memory_order order) { return builder_.getInt32(static_cast<unsigned>(order)); }
  Value *valueOf(AtomicOrdering ordering) {
    return builder_.getInt32(static_cast<unsigned>(toCABI(ordering)));
  }

  void mark(MarkKind kind, Value *address, Value *size, Value *order) {
    if (address->getType()->getPointerAddressSpace() == 0 && !isCounter(address))
      Mark::insertAtomic(builder_, kind, address, optsOut_ ? builder_.getInt64(0) : size, order);
  }

  void mark(MarkKind kind, Value *address, Type *type, AtomicOrdering ordering) {
    const std::uint64_t size = builder_.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
    mark(kind, address, builder_.getInt64(size), valueOf(ordering));
  }

  void markFence(Value *order) {
    mark(MarkKind::Fence, ConstantPointerNull::get(builder_.getPtrTy()), builder_.getInt64(0), order);
  }

  void markAssembly(CallBase &call, const InlineAsm &assembly) {
    static const Regex kFence(platform::kFenceAssembly, Regex::IgnoreCase);
    bool updates = false;
    for (unsigned index = 0; isLocked(assembly) && index < call.arg_size(); ++index) {
      Type *type = call.getParamElementType(index);
      // An operand that is both read and written comes twice.
      if (!type || !type->isSized() ||
          is_contained(make_range(call.arg_begin(), call.arg_begin() + index), call.getArgOperand(index)))
        continue;
      mark(MarkKind::AtomicUpdate, call.getArgOperand(index), type, AtomicOrdering::SequentiallyConsistent);
      updates = true;
    }
    if (!updates && kFence.match(assembly.getAsmString())) markFence(valueOf(std::memory_order_seq_cst));
  }

  void markLibraryCall(CallBase &call, const AtomicFunction &row) {
    const auto orders = argumentsFor('o', row, call);
    Value *order = orders.empty() ? valueOf(std::memory_order_seq_cst) : orders.front();
    if (orders.size() == 2) order = merged(order, orders.back());
    if (row.kind == MarkKind::Fence) return markFence(order);
    const auto sizes = argumentsFor('n', row, call);
    mark(row.kind, argumentsFor('a', row, call).front(), sizes.empty() ? builder_.getInt64(1) : sizes.front(),
         order);
  }

  /// The orders are numbered by strength, except that `release` does not include `acquire`.
  Value *merged(Value *success, Value *failure) {
    Value *needsBoth = builder_.CreateAnd(builder_.CreateICmpEQ(success, valueOf(std::memory_order_release)),
                                          builder_.CreateICmpNE(failure, valueOf(std::memory_order_relaxed)));
    Value *order = builder_.CreateSelect(needsBoth, valueOf(std::memory_order_acq_rel), success);
    return builder_.CreateSelect(builder_.CreateICmpUGT(failure, order), failure, order);
  }

  IRBuilder<> builder_;
  bool optsOut_;
};

} // namespace

void markAtomics(Function &function, bool optsOut) {
  AtomicFinder finder(function, optsOut);
  for (Instruction &instruction : instructions(function))
    if (instruction.isAtomic() || isa<CallBase>(instruction)) finder.markBefore(instruction);
}

bool isLocked(const InlineAsm &assembly) {
  static const Regex kLocked(platform::kLockedAssembly, Regex::IgnoreCase);
  return kLocked.match(assembly.getAsmString());
}

SmallVector<Value *, 2> inputsOfAtomicCall(const CallBase &call) {
  const AtomicFunction *row = atomicFunctionFor(call);
  return row ? argumentsFor('i', *row, call) : SmallVector<Value *, 2>();
}

} // namespace spawnsan
