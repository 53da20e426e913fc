// Clang asks the runtime for whole chunks of a loop, and tells it nothing of a simd loop. This marks each
// iteration, where the loop's index is advanced.
#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_steps.h"
#include "instrumentation/passes/openmp/simd_steps.h"
#include "runtime/abi/check.h"
#include "runtime/abi/openmp.h"
#include "runtime/abi/openmp_hooks.h"
#include "runtime/abi/simd.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace spawnsan {
using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// The four variables through which the runtime hands out a chunk: is-last, lower, upper and stride.
ArrayRef<Use> chunkVariablesOf(Instruction &instruction) {
  const StringRef name = calleeName(instruction);
  if (name.starts_with("__kmpc_for_static_init_")) return {instruction.op_begin() + 3, 4};
  if (name.starts_with("__kmpc_dispatch_next_")) return {instruction.op_begin() + 2, 4};
  return {};
}

SmallVector<StoreInst *> incrementsOf(Value &index) {
  SmallVector<StoreInst *> increments;
  for (User *user : index.users())
    if (match(user, m_Store(m_Add(m_Load(m_Specific(&index)), m_Value()), m_Specific(&index))))
      increments.push_back(cast<StoreInst>(user));
  return increments;
}

bool startsAtConstant(Value &index) {
  return any_of(index.users(),
                [&](User *user) { return match(user, m_Store(m_ConstantInt(), m_Specific(&index))); });
}

bool isVectorised(const Loop &loop) { return getBooleanLoopAttribute(&loop, "llvm.loop.vectorize.enable"); }

bool allowsAnyLength(const Loop &loop) {
  return findOptionMDForLoop(&loop, "llvm.loop.parallel_accesses") != nullptr;
}

/// One slot in each function tells Clang's cleanups where to go on, as after a `continue`.
bool isCleanupSlot(const AllocaInst &local) {
  return declarationOf(local) == 0 && all_of(local.users(), [&](const User *user) {
           return match(user, m_Store(m_ConstantInt(), m_Specific(&local))) ||
                  (isa<LoadInst>(user) && all_of(user->users(), IsaPred<SwitchInst>));
         });
}

/// A marked loop cannot be vectorised, and the optimiser warns of one that was meant to be.
void dropVectorHints(Loop &loop) {
  loop.setLoopID(makePostTransformationMetadata(loop.getHeader()->getContext(), loop.getLoopID(),
                                                {"llvm.loop.vectorize.", "llvm.loop.parallel_accesses"}, {}));
}

/// As far as its file shows.
bool mayTakeLock(const Function &region) {
  SmallSetVector<const Function *, 8> reached;
  reached.insert(&region);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Instruction &instruction : instructions(reached[next])) {
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->isIndirectCall()) return true;
      for (const Value *operand : instruction.operand_values())
        if (const auto *function = dyn_cast<Function>(operand)) reached.insert(function);
    }
  }
  return any_of(reached, [](const Function *function) {
    const StringRef name = function->getName();
    return name.starts_with("__kmpc_critical") || (name.starts_with("omp_unset_") && name.ends_with("lock"));
  });
}

/// Zero unless each turn of the loop passes a whole chunk on to a region, as in `distribute parallel for`.
std::int32_t flagsOfInnerLoop(const Loop &loop, const StoreInst &increment) {
  constexpr unsigned kRegionArgument = 2;
  if (match(increment.getValueOperand(), m_Add(m_Value(), m_One()))) return 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block)
      if (calleeName(instruction) == "__kmpc_fork_call" &&
          mayTakeLock(*cast<Function>(instruction.getOperand(kRegionArgument))))
        return openmp::kPassesChunksOnFlag | openmp::kTakesLocksFlag;
  return openmp::kPassesChunksOnFlag;
}

class LoopMarker {
public:
  LoopMarker(Function &function, const SourceFacts &facts)
      : function_(function), facts_(facts), builder_(function.getContext()) {}

  void run(SimdLoops simdLoops) {
    // Only those that say AnyOrder are left.
    for (CallBase *marker : markersIn(function_, Marker::OpenMpPromise)) {
      unorderedBodies_.push_back(marker->getParent());
      eraseCall(*marker);
    }
    Instruction *dispatch = nullptr;
    for (Instruction &instruction : instructions(function_)) {
      if (calleeName(instruction).starts_with("__kmpc_dispatch_init_")) dispatch = &instruction;
      if (calleeName(instruction).starts_with("__kmpc_dispatch_next_")) dispatches_[&instruction] = dispatch;
      if (const ArrayRef<Use> variables = chunkVariablesOf(instruction); !variables.empty())
        addIndicesOf(instruction, variables);
      else if (auto *local = dyn_cast<AllocaInst>(&instruction); local && factsOf(*local).isOpenMpIndex)
        indices_.insert(local);
    }
    if (indices_.empty()) return;
    const LoopInfo loops{DominatorTree(function_)};
    for (const Loop *loop : loops.getLoopsInPreorder()) addIndexIfInnerSimd(*loop);
    for (AllocaInst *index : indices_) {
      for (StoreInst *increment : incrementsOf(*index)) {
        Loop *loop = loops.getLoopFor(increment->getParent());
        if (!loop) continue; // Its body never ends.
        if (!startsAtConstant(*index))
          markSharedLoop(*loop, loops, *increment, *index, simdLoops);
        else if (simdLoops == SimdLoops::Marked && (isVectorised(*loop) || allowsAnyLength(*loop)))
          markSimdLoop(*loop, loops, *increment, *index);
      }
    }
  }

private:
  [[nodiscard]] VariableFacts factsOf(const AllocaInst &local) const {
    return facts_.variable(declarationOf(local)).value_or(VariableFacts());
  }

  /// The index of `sections` has no declaration, so this follows the chunk's lower bound to it.
  void addIndicesOf(Instruction &request, ArrayRef<Use> variables) {
    for (Value *variable : variables)
      if (auto *local = dyn_cast<AllocaInst>(variable)) unchecked(local);
    chunkVariables_.insert(variables.begin(), variables.end());
    Value *lower = variables[1];
    bool isFound = false;
    for (User *load : lower->users()) {
      for (User *user : load->users()) {
        auto *store = dyn_cast<StoreInst>(user);
        auto *index = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
        if (!index || incrementsOf(*index).empty()) continue;
        indices_.insert(index);
        requests_[index] = &request;
        isFound = true;
      }
    }
    if (isFound) return;
    builder_.SetInsertPoint(&request);
    callRuntime(builder_, HOOK(openmp_unchecked), builder_.CreateGlobalString("an OpenMP loop of this form"));
  }

  /// Clang forgets the declarations inside an OpenMP loop, so the index of a simd loop there has none. The
  /// program's own loops differ in that they must make progress.
  void addIndexIfInnerSimd(const Loop &loop) {
    if (!loop.getParentLoop() || !loop.getLoopLatch() || !(isVectorised(loop) || allowsAnyLength(loop)) ||
        hasMustProgress(&loop))
      return;
    // Its test reads the index first.
    const auto first = find_if(*loop.getHeader(), IsaPred<LoadInst>);
    auto *index = first != loop.getHeader()->end() ? dyn_cast<AllocaInst>(first->getOperand(0)) : nullptr;
    if (index && declarationOf(*index) == 0 && any_of(incrementsOf(*index), [&](const StoreInst *increment) {
          return increment->getParent() == loop.getLoopLatch();
        }))
      indices_.insert(index);
  }

  [[nodiscard]] bool isUnordered(const Loop &loop, const LoopInfo &loops) const {
    return any_of(unorderedBodies_, [&](const BasicBlock *body) { return loops.getLoopFor(body) == &loop; });
  }

  void moveToStartOf(const Loop &loop) {
    builder_.SetInsertPoint(loop.getLoopPredecessor()->getTerminator());
    builder_.SetCurrentDebugLocation(loop.getStartLoc());
  }

  /// For all the optimiser knows, a taskloop's last index is the largest number, and so it has no count.
  void boundLastIndex(const Loop &loop) {
    for (Instruction &instruction : *loop.getHeader()) {
      auto *test = dyn_cast<ICmpInst>(&instruction);
      if (!test || test->getPredicate() != ICmpInst::ICMP_ULE ||
          !test->getOperand(1)->getType()->isIntegerTy(64))
        continue;
      builder_.SetInsertPoint(test);
      test->setOperand(1, builder_.CreateAnd(test->getOperand(1), INT64_MAX));
    }
  }

  void markSharedLoop(Loop &loop, const LoopInfo &loops, StoreInst &increment, AllocaInst &index,
                      SimdLoops simdLoops) {
    Instruction *request = requests_.lookup(&index);
    const bool hasVectors = isVectorised(loop);
    bool hasLanes = hasVectors;
    if (request) {
      Instruction *dispatch = dispatches_.lookup(request);
      // In a series of loops such a chunk stays one piece, as the counterpart of another.
      hasLanes |= !dispatch && isUnordered(loop, loops) && hasStaticChunks(*request);
      addScheduleFlag(dispatch ? *dispatch : *request,
                      (hasVectors && !dispatch ? openmp::kAnyDealingFlag : 0) |
                          flagsOfInnerLoop(loop, increment) |
                          (isUnordered(loop, loops) ? openmp::kAnyOrderFlag : 0));
    }
    if (request && hasLanes && simdLoops == SimdLoops::Marked) markSimdLoop(loop, loops, increment, index);
    if (hasVectors) dropVectorHints(loop);
    if (!request) boundLastIndex(loop);
    builder_.SetInsertPoint(&increment);
    callRuntime(builder_, HOOK(openmp_iteration));
  }

  /// Clang makes those after it makes the index. One whose size varies is made where the directive stands.
  [[nodiscard]] bool isCopyForClause(const AllocaInst &local, const AllocaInst &index,
                                     const Loop &loop) const {
    if (!factsOf(local).name.empty()) return false;
    if (local.isStaticAlloca()) return index.comesBefore(&local);
    return local.getDebugLoc() && loop.getStartLoc() &&
           local.getDebugLoc().getLine() >= loop.getStartLoc().getLine();
  }

  void renewForEachLane(AllocaInst &copy, StoreInst &increment) {
    builder_.SetInsertPoint(&increment);
    const std::uint64_t elementSize = copy.getDataLayout().getTypeAllocSize(copy.getAllocatedType());
    callRuntime(builder_, HOOK(simd_private), &copy,
                builder_.CreateMul(builder_.CreateZExt(copy.getArraySize(), builder_.getInt64Ty()),
                                   builder_.getInt64(elementSize)));
  }

  void markSimdLoop(Loop &loop, const LoopInfo &loops, StoreInst &increment, AllocaInst &index) {
    builder_.SetInsertPoint(&increment);
    callRuntime(builder_, HOOK(simd_next));
    for (AllocaInst *local : outerLocalsOf(loop)) {
      if (local == &index || isCleanupSlot(*local) || chunkVariables_.contains(local)) continue;
      if (!isCopyForClause(*local, index, loop)) {
        keepChecked(*local, loop);
        continue;
      }
      if (!marksIfPrivate(*local)) renewForEachLane(*local, increment);
      // The copy of an array section is reached through a pointer.
      for (User *user : local->users())
        if (auto *store = dyn_cast<StoreInst>(user);
            store && !loop.contains(store) && store->getPointerOperand() == local)
          if (auto *section = dyn_cast<AllocaInst>(getUnderlyingObject(store->getValueOperand()));
              section && isCopyForClause(*section, index, loop))
            renewForEachLane(*section, increment);
    }
    moveToStartOf(loop);
    callRuntime(builder_, HOOK(simd_describe), describeSimdLoop(loop, loops, isUnordered(loop, loops)));
    Value *hasLanes = builder_.getInt32(1);
    if (requests_.contains(&index)) hasLanes = callRuntime(builder_, HOOK(openmp_needs_lanes));
    callRuntime(builder_, HOOK(simd_begin), hasLanes);
    dropVectorHints(loop);
    // A jump cannot leave the loop, and an exception ends the program.
    for (BasicBlock *exit : successors(loop.getHeader())) {
      if (loop.contains(exit)) continue;
      builder_.SetInsertPoint(exit, exit->getFirstInsertionPt());
      builder_.SetCurrentDebugLocation(loop.getStartLoc());
      callRuntime(builder_, HOOK(simd_end));
    }
  }

  /// Other passes drop the checks of memory that reaches no spawn.
  void keepChecked(AllocaInst &local, const Loop &loop) {
    moveToStartOf(loop);
    Type *type = local.getAllocatedType();
    if (type->isPointerTy()) callRuntime(builder_, HOOK(simd_shared), builder_.CreateLoad(type, &local));
    if (type->isAggregateType() || isWrittenIn(loop, local)) callRuntime(builder_, HOOK(simd_shared), &local);
  }

  /// Those that the loop uses, and that are not born in it.
  static SmallVector<AllocaInst *> outerLocalsOf(const Loop &loop) {
    SmallSetVector<AllocaInst *, 16> locals;
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block)
        for (Value *operand : instruction.operands())
          if (auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(operand, /*MaxLookup=*/0)))
            locals.insert(local);
    locals.remove_if([&](AllocaInst *local) {
      return loop.contains(local) || any_of(local->users(), [&](User *user) {
               return isa<LifetimeIntrinsic>(user) && loop.contains(cast<Instruction>(user));
             });
    });
    return SmallVector<AllocaInst *>(locals.getArrayRef());
  }

  static bool isWrittenIn(const Loop &loop, const AllocaInst &local) {
    return any_of(loop.blocks(), [&](BasicBlock *block) {
      return any_of(*block, [&](Instruction &instruction) {
        return instruction.mayWriteToMemory() && any_of(instruction.operands(), [&](Value *operand) {
                 return getUnderlyingObject(operand, /*MaxLookup=*/0) == &local;
               });
      });
    });
  }

  Function &function_;
  const SourceFacts &facts_;
  IRBuilder<> builder_;
  SmallSetVector<AllocaInst *, 4> indices_;
  DenseMap<const AllocaInst *, Instruction *> requests_; ///< By the index that each one starts.
  DenseMap<const Instruction *, Instruction *>
      dispatches_; ///< What began the loop, for a request that does not.
  SmallPtrSet<const Value *, 4> chunkVariables_;
  SmallVector<BasicBlock *> unorderedBodies_;
};

} // namespace

void markOpenMpLoops(Function &function, const SourceFacts &facts, SimdLoops simdLoops) {
  LoopMarker(function, facts).run(simdLoops);
}

} // namespace spawnsan
