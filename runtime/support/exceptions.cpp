// Linked statically into C++ programs only, so that it uses the program's own C++ runtime. That is libstdc++
// or libc++, whose std::exception_ptr is one pointer in both, but whose symbols differ.
#include "runtime/abi/sync_region.h"

#include <cxxabi.h>
#include <utility>

namespace spawnsan {

struct ExceptionPtr {
  explicit ExceptionPtr(void *object) : object(object) {}
  ExceptionPtr(const ExceptionPtr &) = delete;
  ~ExceptionPtr();

  void *object;
};

ExceptionPtr currentException() noexcept asm("_ZSt17current_exceptionv");
[[gnu::weak]] void destroyInGnu(ExceptionPtr *) noexcept asm("_ZNSt15__exception_ptr13exception_ptrD1Ev");
[[gnu::weak]] void destroyInLlvm(ExceptionPtr *) noexcept asm("_ZNSt13exception_ptrD1Ev");
[[gnu::weak, noreturn]] void
rethrowInGnu(const ExceptionPtr &) asm("_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE");
[[gnu::weak, noreturn]] void
rethrowInLlvm(const ExceptionPtr &) asm("_ZSt17rethrow_exceptionSt13exception_ptr");

namespace {

bool usesLibcxx() { return destroyInLlvm != nullptr; }

[[noreturn]] void rethrow(const ExceptionPtr &exception) {
  if (usesLibcxx()) rethrowInLlvm(exception);
  rethrowInGnu(exception);
}

} // namespace

ExceptionPtr::~ExceptionPtr() { (usesLibcxx() ? destroyInLlvm : destroyInGnu)(this); }

} // namespace spawnsan

using namespace spawnsan;

void __spawnsan_child_threw(SyncRegion *region, void *inFlight) noexcept {
  abi::__cxa_begin_catch(inFlight);
  if (!region->exception) {
    ExceptionPtr thrown = currentException();
    region->exception = std::exchange(thrown.object, nullptr);
  }
  abi::__cxa_end_catch();
}

void __spawnsan_drop_exception(SyncRegion *region) noexcept {
  const ExceptionPtr dropped(std::exchange(region->exception, nullptr));
}

void __spawnsan_rethrow(SyncRegion *region) {
  rethrow(ExceptionPtr(std::exchange(region->exception, nullptr)));
}

void __spawnsan_rethrow_handled() {
  if (const ExceptionPtr handled = currentException(); handled.object) rethrow(handled);
  // A thread's cancellation, another language's exception, or none at all.
  abi::__cxa_rethrow();
}
