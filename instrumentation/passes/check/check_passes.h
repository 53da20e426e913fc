// The passes of check mode, in their order.
#pragma once

#include "instrumentation/passes/outline/mode_passes.h"

namespace spawnsan {

class CheckPasses : public ModePasses {
public:
  using ModePasses::ModePasses;

  void redirectCalls(llvm::Module &module) const override;
  void prepareModule(llvm::Module &module) const override;
  void prepareFunction(llvm::Function &function, llvm::FunctionAnalysisManager &analyses) const override;
  void lowerTasks(const Outlined &outlined) const override;
  void instrument(llvm::Function &original, const Outlined &outlined, bool optsOut,
                  llvm::FunctionAnalysisManager &analyses) const override;
  void beforeOptimiser(llvm::Module &module) const override;
  void extendOptimiser(llvm::PassBuilder &builder) const override;
  void afterOptimiser(llvm::Module &module) const override;

protected:
  /// The rules that drop, merge and move checks once inlining is over.
  virtual void addCheckRules(llvm::PassBuilder &builder) const;
};

} // namespace spawnsan
