// An OpenMP task gets its private variables and the addresses of its shared ones in a block of memory. Unless
// an address in that block goes elsewhere, it only passes values from the creator to the task, as a call's
// arguments do.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <deque>

namespace spawnsan {

/// A pointer that creators store in such a block, and that the task only loads.
struct TaskParameter {
  llvm::SmallVector<llvm::StoreInst *, 1> stores;
  llvm::SmallVector<llvm::LoadInst *, 1> loads;
};

class TaskData {
public:
  struct Passing {
    const TaskParameter *parameter = nullptr;
    llvm::SmallVector<llvm::CallBase *, 2> launches; ///< The calls that may start the task.
  };

  /// Drops the checks of such blocks.
  explicit TaskData(llvm::Module &module);

  /// Null unless the store passes a parameter.
  [[nodiscard]] const Passing *passingAt(const llvm::Value *store) const;
  /// Null unless the load gets one.
  [[nodiscard]] const TaskParameter *parameterAt(const llvm::Value *load) const {
    return byLoad_.lookup(load);
  }

private:
  struct Uses;

  void addParameters(const Uses &ofTask, llvm::ArrayRef<Uses> ofCreators);

  std::deque<TaskParameter> parameters_;
  llvm::DenseMap<const llvm::Value *, Passing> byStore_;
  llvm::DenseMap<const llvm::Value *, const TaskParameter *> byLoad_;
};

/// Whether it marks a way that this call of the function takes only if it has never made that task, as where
/// one cut-off guards the task and its wait.
bool rulesOutTask(const llvm::Instruction &instruction, const llvm::CallBase &launch);

} // namespace spawnsan
