// A module's counters, and the code that charges them: see runtime/abi/tally.h.
#pragma once

#include "instrumentation/passes/ir/site_tables.h"
#include "runtime/abi/tally.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

namespace spawnsan {

class CounterTable {
public:
  CounterTable(llvm::Module &module, const SourceFacts &facts);

  /// The counter of a position in the function; with none, that of the function's first line.
  llvm::Constant *counter(const llvm::Function &function, const llvm::DILocation *position,
                          span::CounterKind kind = span::CounterKind::Line);

  void emitCharge(llvm::Instruction *before, llvm::Value *counter, llvm::Value *instructions) const;
  void emitCalledOut(llvm::Instruction *before) const;

  /// Adds the table to the module, with a constructor that registers it.
  void finish();

private:
  llvm::Value *tallyField(llvm::IRBuilder<> &builder, std::size_t offset) const;

  llvm::Module &module_;
  SiteTables sites_;
  llvm::GlobalVariable *tally_;
  llvm::GlobalVariable *placeholder_;
  llvm::MapVector<std::pair<SiteTables::Offset, span::CounterKind>, std::size_t> indices_;
};

} // namespace spawnsan
