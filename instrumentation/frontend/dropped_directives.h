// Clang 19 accepts OpenMP's combined `masked taskloop` directives, and then emits no code for them or their
// loops. A check of what is left would come out clean. It also gets some reductions wrong, for which this
// warns.
#pragma once

#include "instrumentation/frontend/diagnostics.h"

#include <clang/AST/Decl.h>

namespace spawnsan {

void refuseDroppedDirectives(clang::FunctionDecl &function, Diagnostics &diagnostics);

} // namespace spawnsan
