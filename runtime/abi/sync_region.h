// The state of a sync region, which lives in its function's frame in every mode.
#pragma once

#include <cstdint>

namespace spawnsan {

struct SyncRegion {
  std::uintptr_t hasChildren; ///< Non-zero from a spawn to the next sync.
  void *exception;            ///< A std::exception_ptr: the serially first that a child threw.
};

} // namespace spawnsan

/// Catches the exception in flight, and keeps it for the sync unless an earlier child's is waiting.
extern "C" void __spawnsan_child_threw(spawnsan::SyncRegion *region, void *inFlight) noexcept;
extern "C" void __spawnsan_drop_exception(spawnsan::SyncRegion *region) noexcept;
extern "C" [[noreturn]] void __spawnsan_rethrow(spawnsan::SyncRegion *region);
/// Stands for `throw;` where parallel strands may share a handler. The C++ library's own changes the
/// exception's header with no lock; this one throws the same object under a header of its own.
extern "C" [[noreturn]] void __spawnsan_rethrow_handled();
