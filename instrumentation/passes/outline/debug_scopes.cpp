#include "instrumentation/passes/outline/debug_scopes.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool isOwn(const Value *value, const Function &function) {
  if (const auto *instruction = dyn_cast<Instruction>(value)) return instruction->getFunction() == &function;
  const auto *parameter = dyn_cast<Argument>(value);
  return !parameter || parameter->getParent() == &function;
}

} // namespace

void giveOwnDebugScope(Function &helper, const Function &parent, const DebugLoc &location) {
  DISubprogram *original = parent.getSubprogram();
  if (!original) return;
  LLVMContext &context = helper.getContext();
  DIBuilder builder(*helper.getParent(), /*AllowUnresolved=*/false, original->getUnit());
  const unsigned line = location ? location.getLine() : original->getLine();
  DISubprogram *scope = builder.createFunction(
      original->getFile(), original->getName(), helper.getName(), original->getFile(), line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), line, DINode::FlagZero,
      DISubprogram::toSPFlags(/*IsLocalToUnit=*/true, /*IsDefinition=*/true, original->isOptimized()));
  helper.setSubprogram(scope);

  DenseMap<const MDNode *, MDNode *> moved;
  const auto move = [&](const DebugLoc &old) {
    return DebugLoc::replaceInlinedAtSubprogram(old, *scope, context, moved);
  };
  const auto moveVariable = [&](const DILocalVariable *old) {
    if (MDNode *known = moved.lookup(old)) return cast<DILocalVariable>(known);
    DILocalVariable *variable = builder.createAutoVariable(
        DILocalScope::cloneScopeForSubprogram(*old->getScope(), *scope, context, moved), old->getName(),
        old->getFile(), old->getLine(), old->getType());
    moved[old] = variable;
    return variable;
  };

  for (Instruction &instruction : instructions(helper)) {
    if (instruction.getDebugLoc()) instruction.setDebugLoc(move(instruction.getDebugLoc()));
    updateLoopMetadataDebugLocations(instruction, [&](Metadata *operand) -> Metadata * {
      auto *old = dyn_cast_if_present<DILocation>(operand);
      return old ? move(old).get() : operand;
    });
    for (DbgRecord &record : make_early_inc_range(instruction.getDbgRecordRange())) {
      auto *variable = dyn_cast<DbgVariableRecord>(&record);
      if (!variable ||
          !all_of(variable->location_ops(), [&](Value *value) { return isOwn(value, helper); })) {
        record.eraseFromParent();
        continue;
      }
      variable->setVariable(moveVariable(variable->getVariable()));
      variable->setDebugLoc(move(variable->getDebugLoc()));
    }
  }
  builder.finalizeSubprogram(scope);
}

} // namespace spawnsan
