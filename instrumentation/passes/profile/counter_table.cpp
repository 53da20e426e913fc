#include "instrumentation/passes/profile/counter_table.h"

#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/profile.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace spawnsan {
using namespace llvm;
using span::Charge;
using span::Counter;
using span::Tally;

namespace {

// These accesses are volatile, because link-time optimisation may still believe that a function is pure.

Value *loadPointer(IRBuilder<> &builder, Value *address) {
  return builder.CreateLoad(builder.getPtrTy(), address, /*isVolatile=*/true);
}

void store(IRBuilder<> &builder, Value *value, Value *address) {
  builder.CreateStore(value, address, /*isVolatile=*/true);
}

void addTo(IRBuilder<> &builder, Value *address, Value *amount) {
  store(builder,
        builder.CreateAdd(builder.CreateLoad(amount->getType(), address, /*isVolatile=*/true), amount),
        address);
}

Value *offsetBy(IRBuilder<> &builder, Value *address, std::size_t bytes) {
  return builder.CreatePtrAdd(address, builder.getInt64(bytes));
}

} // namespace

CounterTable::CounterTable(Module &module, const SourceFacts &facts)
    : module_(module), sites_(module, facts), tally_(declareRuntime(module, HOOK(tally))),
      placeholder_(new GlobalVariable(module, Type::getInt8Ty(module.getContext()), false,
                                      GlobalValue::ExternalLinkage, nullptr)) {
  tally_->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
}

Constant *CounterTable::counter(const Function &function, const DILocation *position,
                                span::CounterKind kind) {
  const SiteTables::Offset location = position ? sites_.location(*position) : sites_.location(function);
  const std::size_t index = indices_.try_emplace({location, kind}, indices_.size()).first->second;
  return ConstantExpr::getGetElementPtr(
      placeholder_->getValueType(), placeholder_,
      ConstantInt::get(Type::getInt64Ty(module_.getContext()), index * sizeof(Counter)));
}

Value *CounterTable::tallyField(IRBuilder<> &builder, std::size_t offset) const {
  return offsetBy(builder, builder.CreateThreadLocalAddress(tally_), offset);
}

void CounterTable::emitCharge(Instruction *before, Value *counter, Value *instructions) const {
  IRBuilder<> builder(before);
  Value *isFull = builder.CreateICmpUGE(loadPointer(builder, tallyField(builder, offsetof(Tally, cursor))),
                                        loadPointer(builder, tallyField(builder, offsetof(Tally, limit))));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      isFull, before, /*Unreachable=*/false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  callRuntime(builder, HOOK(profile_make_room));

  builder.SetInsertPoint(before);
  Value *cursorField = tallyField(builder, offsetof(Tally, cursor));
  Value *cursor = loadPointer(builder, cursorField);
  store(builder, counter, offsetBy(builder, cursor, offsetof(Charge, counter)));
  store(builder, instructions, offsetBy(builder, cursor, offsetof(Charge, instructions)));
  store(builder, offsetBy(builder, cursor, sizeof(Charge)), cursorField);
  addTo(builder, tallyField(builder, offsetof(Tally, instructions)), instructions);
  addTo(builder, offsetBy(builder, counter, offsetof(Counter, work)), instructions);
}

void CounterTable::emitCalledOut(Instruction *before) const {
  IRBuilder<> builder(before);
  store(builder, builder.getInt8(1), tallyField(builder, offsetof(Tally, calledOut)));
}

void CounterTable::finish() {
  Function *constructor = createSanitizerCtor(module_, "spawnsan.register");
  IRBuilder<> builder(constructor->getEntryBlock().getTerminator());
  auto *rest = ArrayType::get(builder.getInt8Ty(), sizeof(Counter) - offsetof(Counter, slot));
  auto *type = StructType::get(builder.getPtrTy(), builder.getInt32Ty(), rest);
  SmallVector<Constant *> counters;
  for (const auto &[location, kind] : make_first_range(indices_))
    counters.push_back(ConstantStruct::get(type, sites_.addressOf(location),
                                           builder.getInt32(static_cast<std::uint32_t>(kind)),
                                           Constant::getNullValue(rest)));
  Constant *contents = ConstantArray::get(ArrayType::get(type, counters.size()), counters);
  auto *table = new GlobalVariable(module_, contents->getType(), false, GlobalValue::PrivateLinkage, contents,
                                   "spawnsan.counters");
  placeholder_->replaceAllUsesWith(table);
  placeholder_->eraseFromParent();
  callRuntime(builder, HOOK(profile_register), table, builder.getInt64(counters.size()));
  appendToGlobalCtors(module_, constructor, /*Priority=*/0);
  sites_.finish();
}

} // namespace spawnsan
