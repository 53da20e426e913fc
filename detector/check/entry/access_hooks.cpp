// The hooks for the accesses and lifetimes that compiled code does not check inline.
#include "detector/check/checker.h"

using namespace spawnsan;

namespace {

/// Apart, so that the common case saves few registers.
template <bool kWrites>
[[gnu::noinline, clang::preserve_most]] void checkInFull(std::uintptr_t address, std::size_t size,
                                                         Handle handle) noexcept {
  if (Checker *checker = activeChecker)
    (checker->detector.*(kWrites ? &Detector::write : &Detector::read))(address, size, handle);
}

template <bool kWrites>
[[gnu::always_inline]] inline void check(std::uintptr_t address, std::size_t size, Handle handle) {
  auto &state = *reinterpret_cast<HotState *>(__spawnsan_state);
  if (state.header.gate == Gate::Idle) return;
  if (state.header.gate != Gate::Open || !isScalar(address, size) ||
      !record<kWrites>(state, *state.cellFor(address, std::countr_zero(size)), handle)) [[unlikely]]
    checkInFull<kWrites>(address, size, handle);
}

} // namespace

void __spawnsan_read(const void *address, std::size_t size, Handle handle) noexcept {
  check<false>(addressOf(address), size, handle);
}

void __spawnsan_write(const void *address, std::size_t size, Handle handle) noexcept {
  check<true>(addressOf(address), size, handle);
}

void __spawnsan_birth(const void *address, std::size_t size) noexcept {
  if (Checker *checker = activeChecker) checker->detector.birth(addressOf(address), size);
}

void __spawnsan_dynamic_birth(const void *address, std::size_t size, const Variable *variable) noexcept {
  Checker *checker = activeChecker;
  if (!checker) return;
  std::vector<DynamicLocal> &locals = checker->objects.dynamicLocals();
  // Left behind by an exception, a jump, or a stage.
  while (!locals.empty() && locals.back().start < addressOf(address) + size) locals.pop_back();
  locals.push_back({addressOf(address), size, variable});
  checker->detector.birth(addressOf(address), size);
}

void __spawnsan_dynamic_death(const void *stackPointer, Handle handle) noexcept {
  Checker *checker = activeChecker;
  if (!checker) return;
  std::vector<DynamicLocal> &locals = checker->objects.dynamicLocals();
  for (; !locals.empty() && locals.back().start < addressOf(stackPointer); locals.pop_back())
    if (locals.back().start >= addressOf(__builtin_dwarf_cfa()))
      checker->detector.write(locals.back().start, locals.back().size, handle);
}
