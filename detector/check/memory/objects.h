// Says which of the program's objects an address belongs to.
#pragma once

#include "detector/check/memory/thread_locals.h"
#include "detector/core/detector.h"
#include "detector/report/model.h"
#include "runtime/abi/check.h"

#include <unordered_set>

namespace spawnsan {

/// A variable-length array, or what alloca returned.
struct DynamicLocal {
  std::uintptr_t start;
  std::size_t size;
  const Variable *variable;
};

/// The addresses that the running thread's stack can have.
std::span<const char> machineStack();

class Objects {
public:
  /// Made on the thread that is checked.
  explicit Objects(Detector &detector);

  void addGlobals(std::span<const GlobalEntry> globals) { globals_.push_back(globals); }
  /// In the order of their births, and so of falling addresses.
  std::vector<DynamicLocal> &dynamicLocals() { return dynamicLocals_; }
  ThreadLocals &threadLocals() { return threadLocals_; }

  /// Around the release of a shared_ptr that parallel strands have released too. Whichever is last destroys
  /// the object, after the others' accesses to it.
  void beginHandOver() { ++handOvers_; }
  void endHandOver() { --handOvers_; }

  [[nodiscard]] report::Object describe(const Conflict &conflict) const;

  /// Whether the two accesses only look alike: each worker has its own thread-local variables, libstdc++
  /// guards its own, and a frame that was not instrumented inherits the history of whatever was there before.
  bool isCoincidence(const Conflict &conflict);

private:
  [[nodiscard]] std::optional<report::Object> liveLocalAt(std::uintptr_t address) const;
  [[nodiscard]] bool isInUncheckedFrame(const Conflict &conflict) const;
  bool isLibraryState(std::uintptr_t address);

  const Detector &detector_;
  std::vector<std::span<const GlobalEntry>> globals_;
  std::vector<DynamicLocal> dynamicLocals_;
  ThreadLocals threadLocals_;
  std::unordered_set<std::uintptr_t> libraryState_;
  unsigned handOvers_ = 0;
};

} // namespace spawnsan
