// What a mode adds to the steps that all modes share.
#pragma once

#include "instrumentation/passes/outline/outlining.h"

#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace spawnsan {

/// The pipeline calls these in the order in which they stand here.
class ModePasses {
public:
  explicit ModePasses(std::shared_ptr<const SourceFacts> facts) : facts_(std::move(facts)) {}
  virtual ~ModePasses() = default;

  [[nodiscard]] const SourceFacts &facts() const { return *facts_; }

  /// A function that this adds counts as the program's own.
  virtual void redirectCalls(llvm::Module & /*module*/) const {}
  /// One that this adds is left alone.
  virtual void prepareModule(llvm::Module & /*module*/) const {}

  // For each function in turn. Only the first sees declarations too.
  virtual void prepareFunction(llvm::Function & /*function*/,
                               llvm::FunctionAnalysisManager & /*analyses*/) const {}
  virtual void lowerTasks(const Outlined &outlined) const = 0;
  /// `outlined` is what has become of `original`. A mode that checks nothing drops the marks of lifetimes.
  virtual void instrument(llvm::Function &original, const Outlined &outlined, bool optsOut,
                          llvm::FunctionAnalysisManager &analyses) const;

  virtual void beforeOptimiser(llvm::Module & /*module*/) const {}
  virtual void extendOptimiser(llvm::PassBuilder & /*builder*/) const {}
  virtual void afterOptimiser(llvm::Module & /*module*/) const {}

private:
  std::shared_ptr<const SourceFacts> facts_;
};

/// False for a naked function, and for an ifunc's resolver, which runs before thread-local storage exists.
bool canBeInstrumented(const llvm::Function &function);

/// Inlined frames are named from debug information, which by default has neither scopes nor classes.
void recordLinkageName(llvm::Function &function);

} // namespace spawnsan
