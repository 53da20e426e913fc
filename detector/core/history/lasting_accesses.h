// Accesses that go on in the background until they are ended, as that of an MPI_Irecv does until its wait.
// One is parallel to whatever runs meanwhile, even its own strand, so no bag can hold it. Instead its bytes
// are pinned to lists, which sends their checks to the slow path, and that asks here.
#pragma once

#include "detector/core/history/locked_histories.h"
#include "detector/core/history/shadow.h"

#include <map>

namespace spawnsan {

struct LastingAccess {
  std::uintptr_t address;
  std::size_t size;
  Handle handle;
  bool writes;
  const void *owner; ///< Tells it from others at the same address.
};

class LastingAccesses {
public:
  LastingAccesses(Shadow &shadow, LockedHistories &lists, Findings &findings)
      : shadow_(shadow), lists_(lists), findings_(findings) {}

  void begin(const LastingAccess &access);
  void end(std::uintptr_t address, const void *owner);
  [[nodiscard]] bool empty() const { return byAddress_.empty(); }

  /// Reports the conflicts of another access.
  void check(std::uintptr_t address, std::size_t size, Handle handle, bool writes);

  void forEachHandle(const std::function<void(Handle &)> &visit);

private:
  void changeHistories(const LastingAccess &access, Cell (LockedHistories::*change)(Cell));

  Shadow &shadow_;
  LockedHistories &lists_;
  Findings &findings_;
  std::multimap<std::uintptr_t, LastingAccess> byAddress_;
  std::size_t longest_ = 0; ///< No access is longer, which bounds a search.
};

} // namespace spawnsan
