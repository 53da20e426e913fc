// Which of a function's calls are logically parallel to a child that it has spawned.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstrTypes.h>

namespace spawnsan {

class OpenChildren {
public:
  static bool isSpawn(const llvm::CallBase &call);

  /// Whether control can get from `spawn` to `call` with no sync of the spawn's region on the way.
  bool mayBeOutstanding(const llvm::CallBase &spawn, const llvm::CallBase &call);

private:
  llvm::DenseMap<const llvm::CallBase *, llvm::DenseSet<const llvm::CallBase *>> reached_;
};

} // namespace spawnsan
