// Linked statically into C++ programs only, so that it uses the program's own C++ runtime.
#include "runtime/abi/sync_region.h"

#include <cxxabi.h>
#include <exception>
#include <new>

static_assert(sizeof(std::exception_ptr) == sizeof(void *));

void __spawnsan_child_threw(spawnsan::SyncRegion *region, void *inFlight) noexcept {
  abi::__cxa_begin_catch(inFlight);
  if (!region->exception)
    new (static_cast<void *>(&region->exception)) std::exception_ptr(std::current_exception());
  abi::__cxa_end_catch();
}

void __spawnsan_drop_exception(spawnsan::SyncRegion *region) noexcept {
  *std::launder(reinterpret_cast<std::exception_ptr *>(&region->exception)) = nullptr;
}

void __spawnsan_rethrow(spawnsan::SyncRegion *region) {
  // Moving leaves the slot null.
  std::rethrow_exception(
      std::move(*std::launder(reinterpret_cast<std::exception_ptr *>(&region->exception))));
}

void __spawnsan_rethrow_handled() {
  if (const std::exception_ptr handled = std::current_exception()) std::rethrow_exception(handled);
  // A thread's cancellation, another language's exception, or none at all.
  abi::__cxa_rethrow();
}
