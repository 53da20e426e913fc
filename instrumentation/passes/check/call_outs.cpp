#include "instrumentation/passes/check/call_outs.h"

#include "instrumentation/passes/ir/declarations.h"
#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/mark/atomic_marking.h"
#include "instrumentation/passes/mark/library_models.h"
#include "runtime/platform/assembly.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace spawnsan {
using namespace llvm;

namespace {

/// Has a digit for each argument: its PointerUse.
constexpr StringLiteral kUsesAttribute = "spawnsan-call-out";
/// Lists the scopes of the functions that opt out, since inlining loses a function's attributes.
constexpr StringLiteral kOptOutMetadata = "spawnsan.opt_out";

bool isPointer(const Value *value) { return value->getType() == PointerType::getUnqual(value->getContext()); }

bool cannotBeWritten(const Value *pointer) {
  const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
  return isa<ConstantData>(pointer) || (global && global->isConstant());
}

bool isOptOutScope(const Module &module, const DISubprogram *scope) {
  const NamedMDNode *scopes = module.getNamedMetadata(kOptOutMetadata);
  return scopes && is_contained(scopes->operands(), scope);
}

/// The linker may choose another file's copy of an inline or weak function.
bool isSurelyChecked(const Value *value) {
  const auto *function = dyn_cast<Function>(value);
  return function && function->hasExactDefinition();
}

class CallOutFinder {
public:
  CallOutFinder(Module &module, const SourceFacts &facts)
      : facts_(facts), declarations_(globalDeclarations(module)) {}

  void visit(CallBase &call) {
    if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
      return visitAssembly(call, *assembly);
    auto *callee = dyn_cast<Function>(call.getCalledOperand());
    if (callee && callee->hasFnAttribute(Attribute::Naked))
      return addAssemblyHooks(call, usesOfArguments(call));
    if (callee &&
        (isSurelyChecked(callee) || callee->isIntrinsic() || callee->getName().starts_with(kRuntimePrefix) ||
         callee->getName().starts_with("spawnsan.")))
      return;

    const PointerUses uses = usesOfArguments(call);
    if (callee && callee->isDeclaration()) addCallbackHooks(call, uses);
    if (isModelled(call)) return;
    std::string digits;
    for (const PointerUse use : uses) digits += static_cast<char>('0' + static_cast<int>(use));
    call.addFnAttr(Attribute::get(call.getContext(), kUsesAttribute, digits));
  }

private:
  /// Templates and macros put several calls at one place. A pointer is written if one of them writes it.
  std::optional<PointerUses> usesAt(const CallBase &call, std::size_t count) {
    if (!calls_) {
      calls_.emplace();
      for (const auto &[global, id] : declarations_)
        if (isa<Function>(global) && !global->isDeclaration())
          for (const CallFacts &found : facts_.callsIn(id))
            calls_->insert({{found.line, found.column, found.isAssembly}, found.uses});
    }
    std::optional<PointerUses> merged;
    if (!call.getDebugLoc()) return merged;
    const Place place{call.getDebugLoc().getLine(), call.getDebugLoc().getCol(), call.isInlineAsm()};
    for (const PointerUses &uses : make_second_range(make_range(calls_->equal_range(place)))) {
      if (uses.size() != count) continue;
      if (!merged) merged = uses;
      for (auto [known, use] : zip(*merged, uses))
        if (known != use) known = PointerUse::Write;
    }
    return merged;
  }

  /// Where the source does not tell, a pointer is written.
  PointerUses usesOfArguments(const CallBase &call) {
    PointerUses uses(call.arg_size(), PointerUse::None);
    SmallVector<unsigned> declared;
    for (unsigned index = 0; index < call.arg_size(); ++index) {
      if (!isPointer(call.getArgOperand(index)) || call.isByValArgument(index)) continue;
      uses[index] = PointerUse::Write;
      if (!call.paramHasAttr(index, Attribute::StructRet)) declared.push_back(index);
    }
    if (declared.empty()) return uses;

    const DeclarationId id = declarations_.lookup(dyn_cast<GlobalValue>(call.getCalledOperand()));
    std::optional<PointerUses> inSource;
    if (id != 0 && !call.getFunctionType()->isVarArg())
      inSource = facts_.pointerUses(id);
    else
      inSource = usesAt(call, declared.size());
    if (inSource && inSource->size() == declared.size())
      for (const auto [index, use] : zip(declared, *inSource)) uses[index] = use;
    for (const unsigned index : declared)
      if (cannotBeWritten(call.getArgOperand(index))) uses[index] = PointerUse::None;
    return uses;
  }

  void visitAssembly(CallBase &call, const InlineAsm &assembly) {
    static const Regex kNoAccess(platform::kNoAccessAssembly, Regex::IgnoreCase);
    if (!StringRef(assembly.getConstraintString()).contains("~{memory}") ||
        kNoAccess.match(assembly.getAsmString()))
      return;
    SmallVector<std::pair<unsigned, bool>>
        inputs; // Each one's argument, and whether it is a pointer in a register.
    unsigned index = 0;
    for (const InlineAsm::ConstraintInfo &operand : assembly.ParseConstraints()) {
      if (!operand.hasArg()) continue;
      const Value *argument = call.getArgOperand(index);
      if (operand.Type == InlineAsm::isInput)
        inputs.emplace_back(index, !operand.isIndirect && isPointer(argument) && !cannotBeWritten(argument));
      ++index;
    }
    if (none_of(make_second_range(inputs), std::identity())) return;

    const PointerUses inSource =
        usesAt(call, inputs.size()).value_or(PointerUses(inputs.size(), PointerUse::Write));
    PointerUses uses(call.arg_size(), PointerUse::None);
    for (const auto [input, use] : zip(inputs, inSource))
      if (input.second)
        uses[input.first] = isLocked(assembly) && use == PointerUse::Write ? PointerUse::Atomic : use;
    addAssemblyHooks(call, uses);
  }

  static void addAssemblyHooks(CallBase &call, const PointerUses &uses) {
    IRBuilder<> builder(&call);
    for (const auto [argument, use] : zip(call.args(), uses))
      if (isAccess(use))
        callRuntime(builder, HOOK(assembly_uses), argument.get(), static_cast<unsigned>(use));
  }

  /// As for the comparator of qsort.
  static void addCallbackHooks(CallBase &call, const PointerUses &uses) {
    IRBuilder<> builder(&call);
    for (const auto [argument, use] : zip(call.args(), uses))
      if (use == PointerUse::Callback && !isSurelyChecked(argument))
        callRuntime(builder, HOOK(passes_callback), argument.get());
  }

  using Place = std::tuple<unsigned, unsigned, bool>;

  const SourceFacts &facts_;
  MapVector<GlobalValue *, DeclarationId> declarations_;
  std::optional<std::multimap<Place, PointerUses>> calls_; ///< Made on first use.
};

} // namespace

void findCallOuts(Module &module, const SourceFacts &facts) {
  CallOutFinder finder(module, facts);
  for (Function &function : module) {
    if (!function.hasFnAttribute(kMarkedAttribute) || isOptOutScope(module, function.getSubprogram()))
      continue;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction)) finder.visit(*call);
  }
}

std::optional<PointerUses> notedUses(const CallBase &call) {
  // The optimiser may have found out where a pointer leads.
  const Attribute digits = call.getAttributes().getFnAttr(kUsesAttribute);
  if (!digits.isValid() || isSurelyChecked(call.getCalledOperand())) return std::nullopt;
  PointerUses uses;
  for (const auto [argument, digit] : zip(call.args(), digits.getValueAsString()))
    uses.push_back(isPointer(argument) ? static_cast<PointerUse>(digit - '0') : PointerUse::None);
  return uses;
}

void noteOptOut(Function &function) {
  if (DISubprogram *scope = function.getSubprogram())
    function.getParent()->getOrInsertNamedMetadata(kOptOutMetadata)->addOperand(scope);
}

bool isUnderOptOut(const CallBase &call) {
  for (const DILocation *place = call.getDebugLoc(); place; place = place->getInlinedAt())
    if (isOptOutScope(*call.getModule(), place->getScope()->getSubprogram())) return true;
  return false;
}

void forgetCallOuts(Module &module) {
  if (NamedMDNode *scopes = module.getNamedMetadata(kOptOutMetadata)) scopes->eraseFromParent();
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction)) call->removeFnAttr(kUsesAttribute);
}

} // namespace spawnsan
