// Follows each checked local through the calls and spawns that are handed its address.
#pragma once

#include "instrumentation/passes/optimise/open_children.h"

#include <llvm/IR/Module.h>

#include <map>

namespace spawnsan {

/// What happens to an object through one pointer: a local, or a parameter that a local is passed to.
struct Sharing {
  /// A mark, or a call that passes the pointer on.
  struct Touch {
    llvm::CallBase *call;
    Sharing *parameter = nullptr;
    bool mayRace = false; ///< With a child that this function spawned earlier.
  };

  llvm::SmallVector<Touch> touches;
  llvm::SmallVector<Sharing *> sources; ///< Those that are passed to this parameter.
  bool escapes = false;                 ///< The address goes where it cannot be followed.
  bool accesses = false;
  bool writes = false;
  bool conflicts = false;  ///< Two accesses through this pointer may race with each other.
  bool isRaceFree = false; ///< Every object that the pointer can lead to is free of races.
};

class LocalSharing {
public:
  explicit LocalSharing(llvm::Module &module);

  /// Null for any other pointer.
  [[nodiscard]] const Sharing *of(const llvm::Value *pointer) const;
  [[nodiscard]] bool isRaceFree(const llvm::Value *object) const;

private:
  Sharing &add(llvm::Value &pointer);
  void follow(llvm::Value &pointer, Sharing &sharing);
  bool followIntoCallee(const llvm::Use &use, Sharing &sharing);
  void tellSources(bool Sharing::*fact);
  void findConflicts(Sharing &sharing);
  void findRaceFree();
  [[nodiscard]] bool getsOnlyRaceFree(const llvm::Argument &parameter) const;

  std::map<const llvm::Value *, Sharing> sharing_;
  llvm::SmallVector<llvm::Value *> pointers_;
  OpenChildren children_;
};

/// What the address may point into.
llvm::SmallVector<const llvm::Value *> objectsOf(const llvm::Value *address);

} // namespace spawnsan
