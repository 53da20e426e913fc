// Most task programs are a region that holds one `single` or `master` block. The other members do nothing of
// their own there, so the block is as serial as the code around a Cilk spawn.
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_steps.h"
#include "runtime/abi/openmp_hooks.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace spawnsan {
using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// The address of the thread's number is kept in a local too.
bool holdsThreadNumber(const Value &pointer) {
  const auto *load = dyn_cast<LoadInst>(&pointer);
  if (!load) return false;
  const Argument *number = load->getFunction()->getArg(0);
  return any_of(number->users(), [&](const User *user) {
    return match(user, m_Store(m_Specific(number), m_Specific(load->getPointerOperand())));
  });
}

bool concernsOnlyItsMember(const Instruction &instruction) {
  if (const Value *address = getLoadStorePointerOperand(&instruction))
    return isa<AllocaInst>(address) || holdsThreadNumber(*address);
  if (isa<CallBase>(instruction))
    return instruction.isDebugOrPseudoInst() || instruction.isLifetimeStartOrEnd() ||
           is_contained({"__kmpc_barrier", "__kmpc_global_thread_num"}, calleeName(instruction)) ||
           calleeName(instruction).starts_with("llvm.var.annotation");
  return !instruction.mayReadOrWriteMemory();
}

/// The call that asks whether this member runs a `single` or `master` block, if that decides where it goes
/// next.
const Value *requestAtEndOf(const BasicBlock &block) {
  const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  const auto *test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  return test && test->getPredicate() == ICmpInst::ICMP_NE &&
                 is_contained({"__kmpc_single", "__kmpc_master"}, calleeName(*test->getOperand(0)))
             ? test->getOperand(0)
             : nullptr;
}

/// Follows a member that is refused. Null if it does anything else.
const Value *onlyRequestOf(const Function &region) {
  SmallPtrSet<const BasicBlock *, 4> passed;
  const Value *only = nullptr;
  for (const BasicBlock *block = &region.getEntryBlock(); block && passed.insert(block).second;) {
    const Value *request = requestAtEndOf(*block);
    if (request && std::exchange(only, request)) return nullptr;
    if (!all_of(*block, [&](const Instruction &at) { return &at == request || concernsOnlyItsMember(at); }))
      return nullptr;
    if (isa<ReturnInst>(block->getTerminator())) return only;
    block = request ? block->getTerminator()->getSuccessor(1) : block->getSingleSuccessor();
  }
  return nullptr;
}

} // namespace

void flagOneBlockRegions(Module &module) {
  constexpr unsigned kRegionArgument = 2;
  Function *fork = module.getFunction("__kmpc_fork_call");
  if (!fork) return;
  for (User *user : fork->users()) {
    auto *call = dyn_cast<CallBase>(user);
    const auto *region = call ? dyn_cast<Function>(call->getArgOperand(kRegionArgument)) : nullptr;
    const Value *request = region && !region->isDeclaration() ? onlyRequestOf(*region) : nullptr;
    if (!request) continue;
    IRBuilder<> builder(call);
    callRuntime(builder, HOOK(openmp_one_block), calleeName(*request) == "__kmpc_single" ? 1 : 0);
  }
}

} // namespace spawnsan
