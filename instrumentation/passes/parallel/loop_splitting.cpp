#include "instrumentation/passes/parallel/loop_splitting.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/outline/debug_scopes.h"
#include "instrumentation/passes/outline/sync_markers.h"
#include "runtime/abi/parallel.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

enum Parameter : std::uint8_t { Region, Low, High, Grain, FirstInput };

SmallVector<Value *> parametersOf(Function &function) {
  return SmallVector<Value *>(make_pointer_range(function.args()));
}

class LoopSplitter {
public:
  explicit LoopSplitter(const Spawn &loop)
      : loop_(loop), parent_(*loop.call->getFunction()), builder_(loop.call) {
    arguments_ = {loop.call->getArgOperand(0), builder_.getInt64(0), loop.count, loop.grainSize};
    copy_if(drop_begin(loop.call->args()), std::back_inserter(arguments_),
            [&](Value *input) { return input != loop.index; });
  }

  SplitLoop run() {
    Function *split = declare(".split");
    Function *half = declare(".half");
    Function *chunk = declare(".chunk");
    // The user's loop keeps the registers that a stealable frame reserves.
    chunk->addFnAttr(Attribute::NoInline);
    defineChunk(*chunk);
    defineHalf(*half, *split);
    const SplitLoop result = defineSplit(*split, *half, *chunk);
    for (Function *part : {split, half, chunk}) giveOwnDebugScope(*part, parent_, loop_.call->getDebugLoc());
    replaceLoopWith(*split);
    return result;
  }

private:
  Function *declare(StringRef suffix) {
    const auto types = to_vector(map_range(arguments_, [](Value *argument) { return argument->getType(); }));
    Function *function =
        Function::Create(FunctionType::get(builder_.getVoidTy(), types, false), Function::InternalLinkage,
                         parent_.getName() + suffix, parent_.getParent());
    function->addFnAttrs(
        AttrBuilder(parent_.getContext(), loop_.call->getCalledFunction()->getAttributes().getFnAttrs()));
    BasicBlock::Create(parent_.getContext(), "entry", function);
    return function;
  }

  static BasicBlock *addBlock(Function &function, StringRef name) {
    return BasicBlock::Create(function.getContext(), name, &function);
  }

  /// Jumps from the entry to a new block, whose variable starts at `low`.
  PHINode *beginLoop(Function &function) {
    BasicBlock *header = addBlock(function, "loop");
    builder_.SetInsertPoint(&function.getEntryBlock());
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    PHINode *variable = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    variable->addIncoming(function.getArg(Low), &function.getEntryBlock());
    return variable;
  }

  void defineChunk(Function &chunk) {
    PHINode *index = beginLoop(chunk);
    SmallVector<Value *> arguments{chunk.getArg(Region)};
    unsigned nextInput = FirstInput;
    for (Value *input : drop_begin(loop_.call->args()))
      arguments.push_back(input == loop_.index ? static_cast<Value *>(index) : chunk.getArg(nextInput++));
    builder_.CreateCall(loop_.call->getCalledFunction(), arguments);
    Value *next = builder_.CreateNUWAdd(index, builder_.getInt64(1));
    index->addIncoming(next, index->getParent());
    BasicBlock *done = addBlock(chunk, "done");
    builder_.CreateCondBr(builder_.CreateICmpNE(next, chunk.getArg(High)), index->getParent(), done);
    builder_.SetInsertPoint(done);
    builder_.CreateRetVoid();
  }

  void defineHalf(Function &half, Function &split) {
    BasicBlock *body = addBlock(half, "body");
    builder_.SetInsertPoint(&half.getEntryBlock());
    builder_.CreateBr(body);
    builder_.SetInsertPoint(body);
    builder_.CreateCall(&split, parametersOf(half));
    builder_.CreateRetVoid();
  }

  SplitLoop defineSplit(Function &split, Function &half, Function &chunk) {
    PHINode *low = beginLoop(split);
    auto arguments = parametersOf(split);
    IRBuilder<> atEntry(split.getEntryBlock().getTerminator());
    arguments[Region] = addRegion(atEntry);
    arguments[Low] = low;
    Value *count = builder_.CreateSub(split.getArg(High), low);
    BasicBlock *divide = addBlock(split, "divide");
    BasicBlock *conquer = addBlock(split, "conquer");
    builder_.CreateCondBr(builder_.CreateICmpUGT(count, split.getArg(Grain)), divide, conquer);

    builder_.SetInsertPoint(conquer);
    builder_.CreateCall(&chunk, arguments);
    ReturnInst *end = builder_.CreateRetVoid();

    builder_.SetInsertPoint(divide);
    arguments[High] = builder_.CreateAdd(low, builder_.CreateLShr(count, 1));
    low->addIncoming(arguments[High], divide);
    CallInst *spawn = builder_.CreateCall(&half, arguments);
    builder_.CreateBr(low->getParent());
    return {spawn, end};
  }

  void replaceLoopWith(Function &split) {
    builder_.SetInsertPoint(loop_.call);
    builder_.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(loop_.count), loop_.call, /*Unreachable=*/false));
    arguments_[Grain] = callRuntime(builder_, HOOK(grain_size), loop_.count, loop_.grainSize);
    builder_.CreateCall(&split, arguments_);
    loop_.call->eraseFromParent();
    loop_.index->eraseFromParent();
  }

  const Spawn &loop_;
  Function &parent_;
  IRBuilder<> builder_;
  SmallVector<Value *> arguments_; ///< Of the first call, in the order of Parameter.
};

} // namespace

SplitLoop splitLoop(const Spawn &loop) { return LoopSplitter(loop).run(); }

} // namespace spawnsan
