// Turns a mark into its check. The common case is inline, and repeats the rule of Detector::check.
#pragma once

#include "instrumentation/passes/check/activation.h"
#include "instrumentation/passes/ir/marks.h"

namespace spawnsan {

/// `variable` describes the object of a dynamic birth.
void expandMark(Mark mark, unsigned site, llvm::Constant *variable, const ActivationCode &activation,
                bool inlines);

} // namespace spawnsan
