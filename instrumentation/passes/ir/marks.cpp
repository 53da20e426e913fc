#include "instrumentation/passes/ir/marks.h"

#include "instrumentation/passes/ir/llvm_versions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr StringLiteral kPrefix = "spawnsan.mark.";
constexpr std::array<StringLiteral, 12> kNames{
    "read",  "write", "atomic_read",   "atomic_write",  "atomic_update", "fence",
    "birth", "death", "dynamic_birth", "dynamic_death", "read_range",    "write_range"};

bool isSynchronising(MarkKind kind) {
  return is_contained({MarkKind::AtomicRead, MarkKind::AtomicWrite, MarkKind::AtomicUpdate, MarkKind::Fence},
                      kind);
}

/// Other strands may run in such a mark, so the optimiser must keep the program's accesses on their side of
/// it.
void makeOpaque(Function &function) {
  for (const auto attribute : {Attribute::Memory, Attribute::WillReturn, Attribute::NoFree, Attribute::NoSync,
                               Attribute::NoCallback})
    function.removeFnAttr(attribute);
}

Function *declare(Module &module, MarkKind kind, ArrayRef<Value *> arguments) {
  const std::string name = (kPrefix + kNames[static_cast<std::size_t>(kind)]).str();
  if (Function *known = module.getFunction(name)) return known;
  const auto types = to_vector(map_range(arguments, [](Value *value) { return value->getType(); }));
  auto *type = FunctionType::get(Type::getVoidTy(module.getContext()), types, false);
  Function *function = Function::Create(type, Function::ExternalLinkage, name, module);
  makeUnobtrusive(*function);
  if (isSynchronising(kind)) makeOpaque(*function);
  // A birth takes the address, so that the optimiser gives the object storage of its own.
  if (kind == MarkKind::Birth || isSynchronising(kind)) return function;
  function->addParamAttr(0, capturesNothing(module.getContext()));
  function->addParamAttr(0, Attribute::ReadNone);
  return function;
}

Mark insertCall(IRBuilderBase &builder, MarkKind kind, ArrayRef<Value *> arguments) {
  return {builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), kind, arguments), arguments),
          kind};
}

} // namespace

std::optional<Mark> Mark::of(Value &value) {
  auto *call = dyn_cast<CallInst>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  StringRef name = callee ? callee->getName() : "";
  if (!name.consume_front(kPrefix)) return std::nullopt;
  return Mark{call, static_cast<MarkKind>(find(kNames, name) - kNames.begin())};
}

Mark Mark::insert(IRBuilderBase &builder, MarkKind kind, Value *address, Value *size,
                  DeclarationId variable) {
  return insertCall(
      builder, kind,
      {address, builder.CreateZExtOrTrunc(size, builder.getInt64Ty()), builder.getInt64(variable)});
}

Mark Mark::insertAtomic(IRBuilderBase &builder, MarkKind kind, Value *address, Value *size, Value *order) {
  return insertCall(builder, kind, {address, builder.CreateZExtOrTrunc(size, builder.getInt64Ty()), order});
}

Mark Mark::insertRange(IRBuilderBase &builder, MarkKind kind, Value *address, Value *size,
                       std::uint64_t width, Value *stride, Value *count) {
  return insertCall(builder, kind, {address, size, builder.getInt64(width), stride, count});
}

std::uint64_t Mark::constantSize() const {
  const auto *constant = dyn_cast<ConstantInt>(size());
  return constant ? constant->getZExtValue() : 0;
}

DeclarationId Mark::variable() const { return cast<ConstantInt>(call->getArgOperand(2))->getZExtValue(); }

bool Mark::synchronises() const { return isSynchronising(kind); }

std::uint64_t Mark::width() const { return cast<ConstantInt>(call->getArgOperand(2))->getZExtValue(); }

bool isMark(Value &value, MarkKind kind) {
  const auto mark = Mark::of(value);
  return mark && mark->kind == kind;
}

SmallVector<Mark> marksIn(Function &function) {
  SmallVector<Mark> marks;
  for (Instruction &instruction : instructions(function))
    if (const auto mark = Mark::of(instruction)) marks.push_back(*mark);
  return marks;
}

void dropMarks(Function &function, function_ref<bool(MarkKind)> isDropped) {
  for (const Mark mark : marksIn(function))
    if (isDropped(mark.kind)) mark.call->eraseFromParent();
}

void makeUnobtrusive(Function &function) {
  function.setOnlyAccessesInaccessibleMemory();
  // NoMerge keeps two calls from becoming one that has neither's line.
  for (const auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoMerge,
                               Attribute::NoFree, Attribute::NoSync, Attribute::NoCallback})
    function.addFnAttr(attribute);
  function.addFnAttr("call-inline-cost", "0");
}

} // namespace spawnsan
