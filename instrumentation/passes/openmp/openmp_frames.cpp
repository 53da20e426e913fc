#include "instrumentation/passes/ir/declarations.h"
#include "instrumentation/passes/openmp/openmp_steps.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Clang calls the body of a task, and under -g that of any region, from a function that unpacks its
/// arguments.
CallInst *callFromWrapper(Function &function) {
  const StringRef name = function.getName().rtrim(".0123456789");
  if (!function.hasLocalLinkage() || !function.hasOneUse() ||
      !(name == ".omp_outlined" || name.ends_with("_debug__")))
    return nullptr;
  auto *call = dyn_cast<CallInst>(function.user_back());
  return call && call->getCalledFunction() == &function ? call : nullptr;
}

void mergeIntoWrapper(Function &body, CallInst &call) {
  Function &wrapper = *call.getFunction();
  stripDebugInfo(wrapper);
  wrapper.setSubprogram(body.getSubprogram());
  // A call that has no location leaves those of the body as they are.
  InlineFunctionInfo info;
  InlineFunction(call, info, /*MergeAttributes=*/true, nullptr, /*InsertLifetime=*/false);
  body.eraseFromParent();
}

bool isNamedAfterNothing(const Function &function) {
  return function.getName().starts_with(".omp") || function.getName().starts_with(".red_") ||
         function.getName().starts_with("__omp_offloading_");
}

StringRef originOf(const Function &function) {
  if (!isNamedAfterNothing(function)) return function.getName().split('.').first;
  for (const User *user : function.users())
    if (const auto *use = dyn_cast<Instruction>(user); use && use->getFunction() != &function)
      return originOf(*use->getFunction());
  return "";
}

} // namespace

void passOnOptOuts(Module &module, const SourceFacts &facts) {
  auto declarations = globalDeclarations(module);
  for (std::size_t next = 0; next < declarations.size(); ++next) {
    const auto [global, id] = declarations.begin()[next];
    const auto *function = dyn_cast<Function>(global);
    if (!function || !facts.optsOut(id)) continue;
    Constant *number = ConstantInt::get(Type::getInt64Ty(module.getContext()), id);
    for (const Instruction &instruction : instructions(function)) {
      for (Value *operand : instruction.operands()) {
        auto *part = dyn_cast<Function>(operand);
        if (!part || !part->hasLocalLinkage() ||
            !(part->getName().contains(".omp") || part->getName().contains("__omp_offloading_")) ||
            !declarations.try_emplace(part, id).second)
          continue;
        module.getNamedMetadata(kGlobalDeclarationsMetadata)
            ->addOperand(MDNode::get(module.getContext(),
                                     {ConstantAsMetadata::get(part), ConstantAsMetadata::get(number)}));
      }
    }
  }
}

void tidyOpenMpFrames(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (CallInst *call = callFromWrapper(function)) mergeIntoWrapper(function, *call);
  for (Function &function : module) {
    if (!function.hasLocalLinkage() || !isNamedAfterNothing(function)) continue;
    function.setName(originOf(function).str() + '.' + function.getName().str());
    if (DISubprogram *scope = function.getSubprogram())
      scope->replaceLinkageName(MDString::get(module.getContext(), function.getName()));
  }
}

} // namespace spawnsan
