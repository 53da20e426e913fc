// Turns Cilk-5's inlets, which are nested functions, into C. Each call becomes a copy of the inlet's body:
//
//   keep(spawn f(a), i);   =>   spawn ({ int second = i; int first = f(a);
//                                        lock; if (still wanted) { parameters; body } unlock; });
//
// The child begins at the call of `f`. The procedure holds the lock whenever its own code runs: see
// passes/outline/cilk5_procedures.h.
#pragma once

#include "instrumentation/frontend/token_writer.h"

namespace spawnsan {

class KeywordTable;

/// The variable that the spawned call initialises.
inline constexpr llvm::StringLiteral kInletResult = "__spawnsan_inlet_result";

/// Writes the procedure's definition to `out`. Its other keywords are in `table` already, and its `abort`s
/// are calls. False after an error.
bool translateProcedure(llvm::ArrayRef<clang::Token> definition, bool mayBeAborted, KeywordTable &table,
                        clang::Preprocessor &preprocessor, TokenWriter &out);

} // namespace spawnsan
