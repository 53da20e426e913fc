// Says which of the program's objects an address belongs to.
#pragma once

#include "detector/core/detector.h"
#include "detector/report/race_id.h"
#include "runtime/abi/check.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace spawnsan {

/// A variable-length array, or what alloca returned.
struct DynamicLocal {
  std::uintptr_t start;
  std::size_t size;
  const Variable *variable;
};

/// The addresses that the running fiber's stack can have.
std::span<const char> machineStack();

/// Conflicts with equal keys are on one object, as a report names it. Unequal keys may be too.
struct ObjectKey {
  report::Storage storage = report::Storage::Unknown;
  /// A Variable, the address of a library's data, or the Locations that allocated a block.
  std::array<const void *, report::kMostAllocators> origin{};

  friend auto operator<=>(const ObjectKey &, const ObjectKey &) = default;
};

class Objects {
public:
  /// Made on the thread that is checked.
  explicit Objects(Detector &detector);

  void addGlobals(std::span<const GlobalEntry> globals) { unsorted_.push_back(globals); }
  /// In the order of their births, and so of falling addresses.
  std::vector<DynamicLocal> &dynamicLocals() { return dynamicLocals_; }

  /// `frame` lies in the frame of the function that begins parallel code.
  void noteOutermostFork(const void *frame) { outermostFork_ = reinterpret_cast<std::uintptr_t>(frame); }
  /// Whether it is a variable that was there before that. Heap blocks do not count.
  bool isOlderThanFork(std::uintptr_t address);

  report::Object describe(const Conflict &conflict);
  /// Much quicker than that.
  ObjectKey keyOf(const Conflict &conflict);
  const ObjectKey &keyOfBlock(Handle allocation);
  /// Nothing unless the key is of a global variable that compiled code has registered.
  std::optional<Bytes> globalFor(const ObjectKey &key);
  /// The bytes of the variable or block. Empty if there is none.
  std::span<const char> extentAt(std::uintptr_t address);

  /// Whether the two accesses only look alike: libstdc++ guards its own variables, and a frame that was not
  /// instrumented inherits the history of whatever was there before.
  bool isCoincidence(const Conflict &conflict);

private:
  [[nodiscard]] std::optional<DynamicLocal> liveLocalAt(std::uintptr_t address) const;
  [[nodiscard]] const Variable *endedLocalIn(const Conflict &conflict) const;
  void sortGlobals();
  const GlobalEntry *globalAt(std::uintptr_t address);
  bool isInLoadedFile(std::uintptr_t address);
  [[nodiscard]] bool isInUncheckedFrame(const Conflict &conflict) const;
  bool isLibraryState(std::uintptr_t address);

  const Detector &detector_;
  std::vector<std::span<const GlobalEntry>> unsorted_;    ///< Most programs never need them sorted.
  std::map<std::uintptr_t, const GlobalEntry *> globals_; ///< By their ends.
  std::unordered_map<std::uintptr_t, bool> loadedPages_;
  /// An allocation's handle, and the number of collections before it had that handle.
  std::pair<Handle, std::size_t> lastAllocation_{};
  ObjectKey lastBlockKey_{report::Storage::Heap};
  std::vector<DynamicLocal> dynamicLocals_;
  std::unordered_set<std::uintptr_t> libraryState_;
  std::uintptr_t outermostFork_ = 0;
};

} // namespace spawnsan
