#include "instrumentation/passes/outline/cilk5_main.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/cilk5_options.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace spawnsan {
using namespace llvm;

void takeCilk5Options(Module &module) {
  Function *main = module.getFunction("main");
  if (!main || main->isDeclaration() || !StringRef(module.getSourceFileName()).ends_with(".cilk")) return;
  IRBuilder<> builder(&*main->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  FunctionCallee take = declareRuntime(module, HOOK(cilk5_take_options));
  appendToGlobalCtors(module, cast<Function>(take.getCallee()), /*Priority=*/1);
  if (main->arg_empty()) return;
  Argument *count = main->getArg(0);
  count->replaceAllUsesWith(callRuntime(builder, HOOK(cilk5_argument_count)));
}

} // namespace spawnsan
