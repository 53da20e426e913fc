// The hooks for the accesses and lifetimes that compiled code does not check inline.
#include "detector/check/checker.h"
#include "runtime/abi/batch.h"
#include "runtime/strands/detour.h"

using namespace spawnsan;

namespace {

// These are apart, so that the common case saves few registers.
template <bool kWrites>
[[gnu::noinline, clang::preserve_most]] void checkInFull(std::uintptr_t address, std::size_t size,
                                                         Handle handle) noexcept {
  if (Checker *checker = activeChecker)
    (checker->detector.*(kWrites ? &Detector::write : &Detector::read))(address, size, handle);
}

template <bool kWrites>
[[gnu::noinline, clang::preserve_most]] void checkUnderLock(std::uintptr_t address, std::size_t size,
                                                            Handle handle) noexcept {
  // The program's own miss then overlaps with the shadow's.
  __builtin_prefetch(reinterpret_cast<const void *>(address));
  if (!activeChecker || !activeChecker->detector.repeatUnderLock<kWrites>(address, size, handle))
    checkInFull<kWrites>(address, size, handle);
}

template <bool kWrites>
[[gnu::noinline, clang::preserve_most]] void checkInCopy(std::uintptr_t address, std::size_t size,
                                                         Handle handle) noexcept {
  if (!activeChecker || !activeChecker->detector.passesOverQuickly(address, size, kWrites))
    checkUnderLock<kWrites>(address, size, handle);
}

template <bool kWrites>
[[gnu::always_inline]] inline void check(std::uintptr_t address, std::size_t size, Handle handle) {
  auto &state = *reinterpret_cast<HotState *>(__spawnsan_state);
  if (state.header.gate == Gate::Open && isScalar(address, size)) [[likely]] {
    Cell &cell = *state.cellFor(address, std::countr_zero(size));
    if (record<kWrites>(state, cell, handle)) [[likely]]
      return;
    if (!kWrites && cell.writer == kListed && activeChecker && activeChecker->detector.hasRead(cell)) return;
  }
  if (state.header.gate == Gate::Slow)
    strands::detour.isCopy ? checkInCopy<kWrites>(address, size, handle)
                           : checkUnderLock<kWrites>(address, size, handle);
  else if (state.header.gate == Gate::Open)
    checkInFull<kWrites>(address, size, handle);
}

/// One at a time, as if there were no batch.
[[gnu::noinline, clang::preserve_most]] void checkEach(std::uintptr_t base, const BatchEntry &first,
                                                       std::size_t size, Handle record) noexcept {
  for (const BatchEntry &entry :
       first.followers == 0 ? std::span(&first, 1) : std::span(&first + 1, first.followers))
    if (entry.kinds == BatchEntry::kWrites)
      check<true>(base + entry.offset, size, record + entry.writeSite);
    else
      check<false>(base + entry.offset, size, record + entry.readSite);
}

/// Without a conflict, only the last read and the last write leave a trace in a cell.
template <unsigned kGrain>
[[gnu::always_inline]] inline void checkBatch(HotState &state, std::uintptr_t base,
                                              std::span<const BatchEntry> entries, Handle handle) {
  const bool isUsual = state.header.gate == Gate::Open && base % (1U << kGrain) == 0;
  for (const BatchEntry *entry = entries.data(); entry != std::to_address(entries.end());
       entry += 1 + entry->followers) {
    if (isUsual) [[likely]] {
      Cell &cell = *state.cellFor(base + entry->offset, kGrain);
      if (entry->kinds == BatchEntry::kReads) {
        if (record<false>(state, cell, handle + entry->readSite)) continue;
      } else if (record<true>(state, cell, handle + entry->writeSite)) {
        if (entry->kinds != BatchEntry::kWrites) cell.reader = handle + entry->readSite;
        continue;
      }
    } else if (activeChecker && activeChecker->detector.passesOverQuickly(
                                    base + entry->offset, 1U << kGrain, entry->kinds != BatchEntry::kReads)) {
      continue;
    }
    checkEach(base, *entry, 1U << kGrain, handle);
  }
}

} // namespace

void __spawnsan_read(const void *address, std::size_t size, Handle handle) noexcept {
  check<false>(addressOf(address), size, handle);
}

void __spawnsan_write(const void *address, std::size_t size, Handle handle) noexcept {
  check<true>(addressOf(address), size, handle);
}

void __spawnsan_read4(const void *address, Handle handle) noexcept {
  check<false>(addressOf(address), 4, handle);
}
void __spawnsan_read8(const void *address, Handle handle) noexcept {
  check<false>(addressOf(address), 8, handle);
}
void __spawnsan_write4(const void *address, Handle handle) noexcept {
  check<true>(addressOf(address), 4, handle);
}
void __spawnsan_write8(const void *address, Handle handle) noexcept {
  check<true>(addressOf(address), 8, handle);
}

void __spawnsan_batch(const void *base, const BatchEntry *entries, std::size_t count, unsigned grain,
                      Handle record) noexcept {
  auto &state = *reinterpret_cast<HotState *>(__spawnsan_state);
  if (state.header.gate == Gate::Idle) return;
  switch (grain) {
  case 0:
    return checkBatch<0>(state, addressOf(base), {entries, count}, record);
  case 1:
    return checkBatch<1>(state, addressOf(base), {entries, count}, record);
  case 2:
    return checkBatch<2>(state, addressOf(base), {entries, count}, record);
  default:
    return checkBatch<kWordBits>(state, addressOf(base), {entries, count}, record);
  }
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
