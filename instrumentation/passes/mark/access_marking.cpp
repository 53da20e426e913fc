#include "instrumentation/passes/mark/access_marking.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/mark/access_marker.h"
#include "instrumentation/passes/mark/vector_accesses.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Support/Regex.h>

namespace spawnsan {
using namespace llvm;

namespace {

class AccessFinder : public InstVisitor<AccessFinder> {
public:
  explicit AccessFinder(Function &function) : marker_(function), builder_(function.getContext()) {}

  void markBefore(Instruction &instruction) {
    builder_.SetInsertPoint(&instruction);
    visit(instruction);
  }

  void visitLoadInst(LoadInst &load) {
    marker_.mark(builder_, load.isAtomic() ? MarkKind::AtomicRead : MarkKind::Read, load.getPointerOperand(),
                 load.getType());
  }
  void visitStoreInst(StoreInst &store) {
    marker_.mark(builder_, store.isAtomic() ? MarkKind::AtomicWrite : MarkKind::Write,
                 store.getPointerOperand(), store.getValueOperand()->getType());
  }
  void visitAtomicRMWInst(AtomicRMWInst &update) {
    marker_.mark(builder_, MarkKind::AtomicWrite, update.getPointerOperand(), update.getType());
  }
  /// One that fails in this run may succeed in another.
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &exchange) {
    marker_.mark(builder_, MarkKind::AtomicWrite, exchange.getPointerOperand(),
                 exchange.getNewValOperand()->getType());
  }
  void visitMemIntrinsic(MemIntrinsic &call) {
    if (auto *copy = dyn_cast<MemTransferInst>(&call))
      marker_.mark(builder_, MarkKind::Read, copy->getRawSource(), copy->getLength());
    marker_.mark(builder_, MarkKind::Write, call.getRawDest(), call.getLength());
  }
  void visitIntrinsicInst(IntrinsicInst &call) { markVectorAccess(call, marker_); }
  void visitCallBase(CallBase &call) {
    if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
      return markOperands(call, *assembly);
    for (unsigned index = 0; index < call.arg_size(); ++index)
      if (call.isByValArgument(index))
        marker_.mark(builder_, MarkKind::Read, call.getArgOperand(index), call.getParamByValType(index));
  }

private:
  void markOperands(CallBase &call, const InlineAsm &assembly) {
    // An exchange with memory locks by itself.
    static const Regex kAtomic("(^|[^a-z_])(lock([^a-z_]|$)|xchg)", Regex::IgnoreCase);
    static const Regex kNoAccess("^[[:space:]]*($|(prefetch|clflush|clwb|lea)[^;\n]*$)", Regex::IgnoreCase);
    if (kNoAccess.match(assembly.getAsmString())) return;
    const bool isAtomic = kAtomic.match(assembly.getAsmString());
    unsigned index = 0;
    for (const InlineAsm::ConstraintInfo &operand : assembly.ParseConstraints()) {
      if (!operand.hasArg()) continue;
      const MarkKind plain = operand.Type == InlineAsm::isOutput ? MarkKind::Write : MarkKind::Read;
      if (operand.isIndirect && call.getParamElementType(index)->isSized())
        marker_.mark(builder_, isAtomic ? MarkKind::AtomicWrite : plain, call.getArgOperand(index),
                     call.getParamElementType(index));
      ++index;
    }
  }

  AccessMarker marker_;
  IRBuilder<> builder_;
};

} // namespace

void markAccesses(Function &function) {
  AccessFinder finder(function);
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function))))
    if (instruction->mayReadOrWriteMemory() && !isUnchecked(*instruction)) finder.markBefore(*instruction);
}

} // namespace spawnsan
