#include "instrumentation/passes/optimise/captures.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"

namespace spawnsan {
using namespace llvm;

namespace {

/// Null unless the use hands a variable to the one region that runs that function.
Argument *parameterFor(const Use &use) {
  constexpr unsigned kBody = 2;
  if (entryPointOf(*use.getUser()) != "kmpc_fork_call" || use.getOperandNo() <= kBody) return nullptr;
  auto *body = dyn_cast<Function>(use.getUser()->getOperand(kBody));
  // The function takes two numbers in place of the call's first three arguments.
  const unsigned index = use.getOperandNo() - 1;
  return body && body->hasLocalLinkage() && body->hasOneUse() && index < body->arg_size()
             ? body->getArg(index)
             : nullptr;
}

bool isOnlyRead(Argument &parameter) {
  return all_of(parameter.users(), [](User *user) {
    const auto *load = dyn_cast<LoadInst>(user);
    return load ? load->isSimple() : isMark(*user, MarkKind::Read);
  });
}

/// Whether only its own function and regions can reach it, and only by name.
bool staysWithRegions(const Value &variable) {
  return all_of(variable.uses(), [](const Use &use) {
    const Argument *parameter = parameterFor(use);
    return parameter ? staysWithRegions(*parameter) : Mark::of(*use.getUser()) || keepsPrivate(use);
  });
}

void isolateParameters(CallBase &fork) {
  for (const Use &use : fork.args())
    if (Argument *parameter = parameterFor(use);
        parameter && isa<AllocaInst>(use) && isOnlyRead(*parameter) && staysWithRegions(*use))
      parameter->addAttr(Attribute::NoAlias);
}

/// Otherwise a private variable that only some iterations use is loaded in each of them.
void giveSizeOfTask(CallBase &request) {
  constexpr unsigned kSizeArgument = 3;
  constexpr unsigned kRoutineArgument = 5;
  constexpr unsigned kDescriptorParameter = 1;
  const auto *size = dyn_cast<ConstantInt>(request.getArgOperand(kSizeArgument));
  auto *routine = dyn_cast<Function>(request.getArgOperand(kRoutineArgument));
  if (!size || !routine || !routine->hasLocalLinkage() || !routine->hasOneUse()) return;
  routine->addDereferenceableParamAttr(kDescriptorParameter, size->getZExtValue());
  routine->addParamAttr(kDescriptorParameter,
                        Attribute::getWithAlignment(request.getContext(), Align::Of<void *>()));
}

} // namespace

void isolateCaptures(Module &module) {
  for (Function &callee : module) {
    if (!callee.getName().starts_with(kRuntimePrefix)) continue;
    for (User *call : callee.users()) {
      if (entryPointOf(*call) == "kmpc_fork_call") isolateParameters(cast<CallBase>(*call));
      if (entryPointOf(*call) == "kmpc_omp_task_alloc") giveSizeOfTask(cast<CallBase>(*call));
    }
  }
}

} // namespace spawnsan
