#include "instrumentation/passes/mark/call_pinning.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/task_kind.h"
#include "instrumentation/passes/mark/library_models.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool isLibraryFunction(const Function *callee, const TargetLibraryInfo &library) {
  if (!callee || !callee->isDeclaration()) return false;
  const bool isPure = callee->onlyReadsMemory() && !callee->doesNotAccessMemory();
  LibFunc known{};
  return library.getLibFunc(*callee, known) ||
         (callee->getName().starts_with("__") && (!isPure || isKnownFunction(callee->getName())));
}

bool isUsedByDetector(StringRef name) {
  return is_contained({"bcmp", "memchr", "memcmp", "memcpy", "memmove", "memset", "strcmp", "strdup",
                       "strlen", "strncmp", "strnlen"},
                      name);
}

} // namespace

void pinCallee(Function &function, const TargetLibraryInfo &library) {
  // The optimiser may find out where a pointer leads, and then drop the call if the function is `pure`.
  if (function.hasAddressTaken() && !isLibraryFunction(&function, library))
    function.removeFnAttr(Attribute::Memory);
  if (LibFunc known{}; function.isDeclarationForLinker() || !library.getLibFunc(function, known)) return;
  // A call to the program's own `strlen` would be folded like one to the library's, but has no model.
  function.addFnAttr(Attribute::NoBuiltin);
  // The detector must not run checked code.
  if (!function.hasLocalLinkage() && isUsedByDetector(function.getName()))
    function.setVisibility(GlobalValue::HiddenVisibility);
}

void pinCalls(Function &function, const TargetLibraryInfo &library) {
  function.addFnAttr("disable-tail-calls", "true");
  function.removeFnAttr(Attribute::Memory);
  // A task is told from its parent by its activation.
  if (taskKindOf(function) != TaskKind::None) function.addFnAttr(Attribute::NoInline);

  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp)
      call->addFnAttr(Attribute::ReturnsTwice);
  const bool isJumpTarget = function.callsFunctionThatReturnsTwice();
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || isa<IntrinsicInst>(call) || call->isInlineAsm() || Mark::of(*call)) continue;
    call->setCannotMerge();
    // A `new` whose object goes unused could be dropped, though the program may have replaced the operator.
    call->removeFnAttr(Attribute::Builtin);
    // The regions that a longjmp leaves are known by their frames.
    if (isJumpTarget && !call->hasFnAttr(Attribute::AlwaysInline)) call->setIsNoInline();
    if (isLibraryFunction(call->getCalledFunction(), library)) continue;
    // A call to a `pure` function could be dropped, and its reads with it.
    call->removeFnAttr(Attribute::Memory);
    if (Function *callee = call->getCalledFunction()) callee->removeFnAttr(Attribute::Memory);
  }
}

} // namespace spawnsan
