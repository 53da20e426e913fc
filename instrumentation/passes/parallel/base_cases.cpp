#include "instrumentation/passes/parallel/base_cases.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/parallel/spawner.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr unsigned kLongestWayOut = 4;

/// The lifetimes of locals, and the clearing of a region.
bool preparesFrame(const Instruction &instruction) {
  return isa<LifetimeIntrinsic>(instruction) || (isa<MemSetInst>(instruction) && isUnchecked(instruction));
}

bool needsFrame(const Instruction &instruction) {
  if (preparesFrame(instruction)) return false;
  return isa<CallBase>(instruction) || any_of(instruction.operand_values(), [](const Value *operand) {
           return isa<AllocaInst>(getUnderlyingObject(operand));
         });
}

bool canBeRepeated(const Instruction &instruction) {
  return preparesFrame(instruction) || isa<AllocaInst, GetElementPtrInst>(instruction) ||
         (!instruction.mayHaveSideEffects() && !needsFrame(instruction));
}

bool isShortWayOut(const BasicBlock *block) {
  for (unsigned length = 0; block && length < kLongestWayOut && none_of(*block, needsFrame); ++length) {
    if (isa<ReturnInst>(block->getTerminator())) return true;
    block = block->getSingleSuccessor();
  }
  return false;
}

bool canPassArgumentsOn(const Function &function) {
  return !function.isVarArg() && none_of(function.args(), std::mem_fn(&Argument::hasByValAttr)) &&
         none_of(function, std::mem_fn(&BasicBlock::hasAddressTaken));
}

BasicBlock *addTailCall(Function &function, Function &callee) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "spawning", &function));
  if (DISubprogram *scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  CallInst *call = builder.CreateCall(&callee, SmallVector<Value *>(make_pointer_range(function.args())));
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(function.getContext()));
  call->setTailCall();
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  return call->getParent();
}

/// `longWay` is a successor of the entry block.
void splitOff(Function &function, unsigned longWay) {
  ValueToValueMapTy clones;
  Function *whole = CloneFunction(&function, clones);
  whole->setName(function.getName() + ".spawning");
  whole->setLinkage(Function::InternalLinkage);
  whole->setComdat(function.getComdat());

  BasicBlock &entry = function.getEntryBlock();
  entry.getTerminator()->getSuccessor(longWay)->removePredecessor(&entry);
  entry.getTerminator()->setSuccessor(longWay, addTailCall(function, *whole));
  EliminateUnreachableBlocks(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (preparesFrame(instruction)) instruction.eraseFromParent();
  for (Instruction &instruction : make_early_inc_range(reverse(entry)))
    if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
}

} // namespace

void splitOffBaseCases(Module &module) {
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (!function->hasFnAttribute(kStealableAttribute) || function->isDeclarationForLinker()) continue;
    const auto *test = dyn_cast<BranchInst>(function->getEntryBlock().getTerminator());
    if (!test || !test->isConditional() || !all_of(function->getEntryBlock(), canBeRepeated) ||
        !canPassArgumentsOn(*function))
      continue;
    if (const bool isFirstShort = isShortWayOut(test->getSuccessor(0));
        isFirstShort != isShortWayOut(test->getSuccessor(1)))
      splitOff(*function, isFirstShort ? 1 : 0);
  }
}

} // namespace spawnsan
