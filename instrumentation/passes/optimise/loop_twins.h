// A twin is a copy of a parallel loop that tells the detector nothing of its iterations, so its checks can
// become ranges. It runs in place of the original if a test shows that no two iterations conflict.
#pragma once

#include "instrumentation/passes/ir/marks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

namespace spawnsan {

/// In instructions. A longer body gains little, and would be compiled twice.
inline constexpr unsigned kLargestTwin = 400;

/// Whether it does no more than compute, read and write.
bool fitsInTwin(llvm::Instruction &instruction);

struct Twin {
  llvm::BranchInst *choice;    ///< Between the twin and the original. Its condition is still open.
  llvm::BasicBlock *header;    ///< Null if the twin cannot be used.
  llvm::Instruction *original; ///< Gives the line for -Rpass.
  std::optional<llvm::SmallVector<Mark>> readsAround{}; ///< Set for a lone loop: see lone_loops.h.
};

/// `loop` starts with its header, and has one exiting block. Values leave it only through phis in `exit`.
Twin copyLoop(llvm::ArrayRef<llvm::BasicBlock *> loop, llvm::BasicBlock &preheader, llvm::BasicBlock &exit,
              llvm::Instruction &original, llvm::function_ref<bool(const llvm::Instruction &)> isLeftOut);

/// Emits a further condition on running the twin, which is evaluated once the test has passed.
using Consent = llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)>;

/// Gives each twin its test. Deletes it if there can be none, and its original if none is needed.
void chooseTwins(llvm::ArrayRef<Twin> twins, llvm::Function &function,
                 llvm::FunctionAnalysisManager &analyses, Consent consent = nullptr);

} // namespace spawnsan
