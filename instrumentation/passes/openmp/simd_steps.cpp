#include "instrumentation/passes/openmp/simd_steps.h"

#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/simd.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace spawnsan {
using namespace llvm;
using simd::Step;

namespace {

/// Beyond these the detector goes by lines.
constexpr std::size_t kMostStepsWithCallees = 256;

using Place = std::pair<unsigned, unsigned>;

Place placeOf(const DebugLoc &location) {
  return location ? Place(location.getLine(), location.getCol()) : Place();
}

std::optional<Step::Kind> kindOf(Instruction &instruction) {
  if (!instruction.getDebugLoc()) return std::nullopt;
  if (Value *address = getLoadStorePointerOperand(&instruction)) {
    auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(address, /*MaxLookup=*/0));
    if (local && marksIfPrivate(*local)) return std::nullopt;
    return isa<LoadInst>(instruction) ? Step::Read : Step::Write;
  }
  if (instruction.isAtomic()) return Step::Write;
  const StringRef name = calleeName(instruction);
  if (!isa<CallBase>(instruction) || name.starts_with(kRuntimePrefix) ||
      (isa<IntrinsicInst>(instruction) && !isa<MemIntrinsic>(instruction)))
    return std::nullopt;
  // All that Clang makes of `ordered simd` is a call.
  return name.starts_with("__captured_stmt") ? Step::InTurn : Step::Call;
}

/// The same for two values that are computed in the same way.
std::size_t formulaOf(const Value *value) {
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || !isa<LoadInst, GetElementPtrInst, BinaryOperator, CastInst>(step)) return hash_value(value);
  hash_code formula = hash_value(step->getOpcode());
  for (const Value *operand : step->operand_values()) formula = hash_combine(formula, formulaOf(operand));
  return formula;
}

/// The same for the elements of one array, or for one field of them.
std::size_t arrayOf(const Value *address) {
  const auto *element = dyn_cast<GEPOperator>(address);
  if (!element) return formulaOf(address);
  const std::size_t array = arrayOf(element->getPointerOperand());
  const bool isField = element->getSourceElementType()->isStructTy() && element->getNumIndices() == 2;
  return isField ? static_cast<std::size_t>(hash_combine(array, element->getOperand(2))) : array;
}

/// Two accesses need no more than a cell, and reads that all precede the one write can stand for each other.
bool isIntricate(ArrayRef<Instruction *> accesses) {
  const auto formula = [](const Instruction *access) {
    return formulaOf(getLoadStorePointerOperand(access));
  };
  return accesses.size() > 2 && any_of(accesses.drop_back(), IsaPred<StoreInst>) &&
         !all_equal(map_range(accesses, formula));
}

class Describer {
public:
  Describer(Loop &loop, const LoopInfo &loops) : loop_(loop) {
    LoopBlocksRPO blocks(&loop);
    blocks.perform(&loops);
    for (BasicBlock *block : blocks)
      for (Instruction &instruction : *block)
        if (const auto kind = kindOf(instruction))
          addOwn(instruction, isScan(instruction) ? Step::InTurn : *kind);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t next = 0; next < callees_.size(); ++next) addCallee(*callees_[next]);
  }

  GlobalVariable *finish(bool isUnordered) {
    // Clang leaves out the promise that accesses are independent if there is a `safelen`.
    const int length = allowsAnyLength() ? 0 : getIntLoopAttribute(&loop_, "llvm.loop.vectorize.width");
    SmallVector<std::uint32_t> words{static_cast<std::uint32_t>(length), isUnordered ? 1U : 0U,
                                     !isUnordered && separateAccesses() ? 1U : 0U,
                                     static_cast<std::uint32_t>(steps_.size())};
    for (const Step &step : steps_) words.append({step.line, step.column, step.kind});
    Module &module = *loop_.getHeader()->getModule();
    Constant *table = ConstantDataArray::get(module.getContext(), words);
    return new GlobalVariable(module, table->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage,
                              table, "spawnsan.simd");
  }

private:
  [[nodiscard]] bool allowsAnyLength() const {
    return findOptionMDForLoop(&loop_, "llvm.loop.parallel_accesses") != nullptr;
  }

  /// Clang places the code of a scan at its clause, between the directive's start and the `for`.
  [[nodiscard]] bool isScan(const Instruction &instruction) const {
    const auto *test = dyn_cast_or_null<Instruction>(loop_.getHeader()->getTerminator()->getPrevNode());
    const Place place = placeOf(instruction.getDebugLoc());
    return !allowsAnyLength() && test && placeOf(loop_.getStartLoc()) < place &&
           place < placeOf(test->getDebugLoc());
  }

  /// All that a macro expands to has one place. A step that has a write between it and its twin, or is one,
  /// gets the next free column.
  void addOwn(Instruction &instruction, Step::Kind kind) {
    const DILocation *at = instruction.getDebugLoc();
    writes_ += kind == Step::Read ? 0 : 1;
    unsigned column = at->getColumn();
    while (kind != Step::InTurn &&
           writesBefore_.try_emplace({at->getLine(), column, kind}, writes_).first->second != writes_)
      ++column;
    instruction.setDebugLoc(
        DILocation::get(at->getContext(), at->getLine(), column, at->getScope(), at->getInlinedAt()));
    add(instruction, kind);
    if (const Value *address = getLoadStorePointerOperand(&instruction); address && kind != Step::InTurn)
      byArray_[arrayOf(address)].push_back(&instruction);
  }

  void addCallee(Function &callee) {
    if (steps_.size() + callee.size() > kMostStepsWithCallees) return;
    for (BasicBlock *block : ReversePostOrderTraversal(&callee))
      for (Instruction &instruction : *block)
        if (const auto kind = kindOf(instruction)) add(instruction, *kind);
  }

  void add(Instruction &instruction, Step::Kind kind) {
    steps_.push_back({instruction.getDebugLoc().getLine(), instruction.getDebugLoc().getCol(), kind});
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (Function *callee = call ? call->getCalledFunction() : nullptr; callee && !callee->isDeclaration())
      callees_.insert(callee);
  }

  /// Returns whether the loop is intricate.
  bool separateAccesses() {
    byArray_.remove_if([](const auto &entry) { return !isIntricate(entry.second); });
    for (const auto &[array, accesses] : byArray_) {
      for (Instruction *access : drop_begin(accesses)) {
        IRBuilder<> builder(access);
        callRuntime(builder, HOOK(simd_step));
      }
    }
    return !byArray_.empty();
  }

  Loop &loop_;
  SmallVector<Step> steps_;
  SetVector<Function *> callees_;
  MapVector<std::size_t, SmallVector<Instruction *>> byArray_;
  std::map<std::tuple<unsigned, unsigned, Step::Kind>, unsigned> writesBefore_;
  unsigned writes_ = 0;
};

} // namespace

GlobalVariable *describeSimdLoop(Loop &loop, const LoopInfo &loops, bool isUnordered) {
  return Describer(loop, loops).finish(isUnordered);
}

} // namespace spawnsan
