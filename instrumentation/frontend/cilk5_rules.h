// Cilk-5 keeps procedures, which are spawned and may spawn, apart from plain functions, which are called.
#pragma once

#include "instrumentation/frontend/plan.h"

namespace spawnsan {

class Diagnostics;

void checkCilk5Rules(const clang::FunctionDecl &function, const FunctionPlan &plan, Diagnostics &diagnostics);

/// Null unless the statement is what a call of an inlet with a spawn was translated into.
clang::Expr *spawnedArgumentOfInlet(clang::Stmt *statement);

} // namespace spawnsan
