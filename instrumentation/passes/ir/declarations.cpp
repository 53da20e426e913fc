#include "instrumentation/passes/ir/declarations.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace spawnsan {
using namespace llvm;

MapVector<GlobalValue *, DeclarationId> globalDeclarations(Module &module) {
  DenseMap<const Constant *, DeclarationId> known;
  if (const NamedMDNode *pairs = module.getNamedMetadata(kGlobalDeclarationsMetadata))
    for (const MDNode *pair : pairs->operands())
      known[mdconst::dyn_extract_or_null<Constant>(pair->getOperand(0))] =
          mdconst::extract<ConstantInt>(pair->getOperand(1))->getZExtValue();
  // In the module's order, since Clang's depends on addresses.
  MapVector<GlobalValue *, DeclarationId> declarations;
  for (GlobalValue &global : module.global_values())
    if (const DeclarationId id = known.lookup(&global)) declarations[&global] = id;
  return declarations;
}

void dropDeclarations(Module &module) {
  if (NamedMDNode *pairs = module.getNamedMetadata(kGlobalDeclarationsMetadata)) pairs->eraseFromParent();
  const unsigned kind = module.getMDKindID(kLocalDeclarationMetadata);
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) instruction.setMetadata(kind, nullptr);
}

} // namespace spawnsan
