#include "instrumentation/passes/outline/mode_passes.h"

#include "instrumentation/passes/ir/marks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalIFunc.h>

namespace spawnsan {
using namespace llvm;

void ModePasses::instrument(Function & /*original*/, const Outlined &outlined, bool /*optsOut*/,
                            FunctionAnalysisManager & /*analyses*/) const {
  for (Function *part : outlined.functions) dropMarks(*part, [](MarkKind) { return true; });
}

bool canBeInstrumented(const Function &function) {
  return !function.hasFnAttribute(Attribute::Naked) && none_of(function.users(), IsaPred<GlobalIFunc>);
}

void recordLinkageName(Function &function) {
  if (DISubprogram *scope = function.getSubprogram();
      scope && scope->getLinkageName().empty() && function.getName().starts_with("_Z"))
    scope->replaceLinkageName(MDString::get(function.getContext(), function.getName()));
}

} // namespace spawnsan
