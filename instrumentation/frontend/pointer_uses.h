// What the types in the source say that a function, or a piece of assembly, does with the pointers that it
// gets.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"

#include <clang/AST/Decl.h>

namespace spawnsan {

/// As SourceFacts::pointerUses and SourceFacts::callsIn.
PointerUses pointerUsesOf(const clang::FunctionDecl &function);
std::vector<CallFacts> callsIn(const clang::FunctionDecl &function);

} // namespace spawnsan
