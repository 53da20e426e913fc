#include "instrumentation/passes/outline/extent.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/marks.h"

#include <llvm/IR/CFG.h>

namespace spawnsan {
using namespace llvm;

namespace {

BlockSet reachable(BlockSet blocks, function_ref<bool(BasicBlock *)> stopsAt) {
  for (std::size_t next = 0; next < blocks.size(); ++next)
    for (BasicBlock *successor : successors(blocks[next]))
      if (!stopsAt(successor)) blocks.insert(successor);
  return blocks;
}

/// A block that only jumps enter has deaths, but no births.
bool boundsLifetime(User *user) { return isMark(*user, MarkKind::Birth) || isMark(*user, MarkKind::Death); }

} // namespace

Extent::Extent(BasicBlock *entry, BasicBlock *exit, BlockSet unwindExits)
    : entry(entry), exit(exit), unwindExits(std::move(unwindExits)) {
  blocks.insert(entry);
  blocks = reachable(blocks,
                     [&](BasicBlock *block) { return block == exit || this->unwindExits.contains(block); });

  BlockSet roots;
  roots.insert(&entry->getParent()->getEntryBlock());
  if (exit) roots.insert(exit);
  for (BasicBlock *block : reachable(roots, [&](BasicBlock *block) { return block == entry; }))
    parentBlocks.insert(block);
}

SmallVector<AllocaInst *> Extent::privateLocals(const SourceFacts &facts) const {
  const auto isUsedByParent = [&](User *user) { return isParents(cast<Instruction>(user)->getParent()); };
  SmallVector<AllocaInst *> locals;
  for (Instruction &instruction : entry->getParent()->getEntryBlock()) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (!local || !local->isStaticAlloca() || local->use_empty() || any_of(local->users(), isUsedByParent))
      continue;
    // A variable that is declared outside and used only inside is still one for all runs.
    if (!facts.variable(declarationOf(*local)) || any_of(local->users(), boundsLifetime))
      locals.push_back(local);
  }
  return locals;
}

} // namespace spawnsan
