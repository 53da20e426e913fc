#include "instrumentation/passes/mark/access_marking.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/mark/access_marker.h"
#include "instrumentation/passes/mark/atomic_marking.h"
#include "instrumentation/passes/mark/vector_accesses.h"
#include "runtime/platform/assembly.h"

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
    marker_.mark(builder_, MarkKind::Read, load.getPointerOperand(), load.getType());
  }
  void visitStoreInst(StoreInst &store) {
    marker_.mark(builder_, MarkKind::Write, store.getPointerOperand(), store.getValueOperand()->getType());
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
    for (Value *input : inputsOfAtomicCall(call))
      marker_.mark(builder_, MarkKind::Read, input, call.getArgOperand(0));
    for (unsigned index = 0; index < call.arg_size(); ++index)
      if (call.isByValArgument(index))
        marker_.mark(builder_, MarkKind::Read, call.getArgOperand(index), call.getParamByValType(index));
  }

private:
  void markOperands(CallBase &call, const InlineAsm &assembly) {
    static const Regex kNoAccess(platform::kNoAccessAssembly, Regex::IgnoreCase);
    if (kNoAccess.match(assembly.getAsmString()) || isLocked(assembly)) return;
    unsigned index = 0;
    for (const InlineAsm::ConstraintInfo &operand : assembly.ParseConstraints()) {
      if (!operand.hasArg()) continue;
      const MarkKind kind = operand.Type == InlineAsm::isOutput ? MarkKind::Write : MarkKind::Read;
      if (operand.isIndirect && call.getParamElementType(index)->isSized())
        marker_.mark(builder_, kind, call.getArgOperand(index), call.getParamElementType(index));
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
    if (instruction->mayReadOrWriteMemory() && !instruction->isAtomic() && !isUnchecked(*instruction))
      finder.markBefore(*instruction);
}

} // namespace spawnsan
