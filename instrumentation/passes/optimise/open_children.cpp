#include "instrumentation/passes/optimise/open_children.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/ir/task_kind.h"
#include "runtime/abi/check.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// The optimiser drops the parameters that a child does not use, so the hooks have to say. Null if none does.
const Value *regionOf(const CallBase &spawn) {
  const Function &callee = *spawn.getCalledFunction();
  if (taskKindOf(callee) == TaskKind::Stage) {
    for (const Argument &parameter : callee.args())
      if (any_of(parameter.users(), [](const User *user) { return isRuntimeCall(*user, HOOK(detach)); }))
        return spawn.getArgOperand(parameter.getArgNo());
    return nullptr;
  }
  for (const Instruction *next = &spawn; next; next = next->getNextNode())
    if (isRuntimeCall(*next, HOOK(child_end))) return next->getOperand(0);
  return nullptr;
}

DenseSet<const CallBase *> callsBeforeSync(const CallBase &spawn) {
  const Value *region = regionOf(spawn);
  DenseSet<const CallBase *> calls;
  SmallSetVector<const BasicBlock *, 16> blocks;
  const auto scan = [&](const BasicBlock &block, BasicBlock::const_iterator from) {
    for (const Instruction &instruction : make_range(from, block.end())) {
      if (isRuntimeCall(instruction, HOOK(join)) && instruction.getOperand(0) == region) return;
      if (const auto *call = dyn_cast<CallBase>(&instruction)) calls.insert(call);
    }
    blocks.insert(succ_begin(&block), succ_end(&block));
  };
  scan(*spawn.getParent(), std::next(spawn.getIterator()));
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t next = 0; next < blocks.size(); ++next) scan(*blocks[next], blocks[next]->begin());
  return calls;
}

} // namespace

bool OpenChildren::isSpawn(const CallBase &call) {
  return call.getCalledFunction() && taskKindOf(*call.getCalledFunction()) != TaskKind::None;
}

bool OpenChildren::mayBeOutstanding(const CallBase &spawn, const CallBase &call) {
  const auto [entry, isNew] = reached_.try_emplace(&spawn);
  if (isNew) entry->second = callsBeforeSync(spawn);
  return entry->second.contains(&call);
}

} // namespace spawnsan
