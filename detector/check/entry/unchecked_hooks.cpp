// The hooks that tell of code that SpawnSan may not have compiled.
#include "detector/check/checker.h"

using namespace spawnsan;

void __spawnsan_call_out(const void *target, Callee *callee, std::uint32_t uses, const void *first,
                         const void *second, const void *third) noexcept {
  if (Checker *checker = activeChecker)
    checker->unchecked.callOut(target, callee, uses, std::array{first, second, third});
}

void __spawnsan_assembly_uses(const void *pointer, std::uint32_t use) noexcept {
  if (Checker *checker = activeChecker; checker && !checker->detector.isIdle())
    checker->unchecked.guesses.access(pointer, static_cast<PointerUse>(use), checker->caller(), nullptr);
}

void __spawnsan_passes_callback(const void *function) noexcept {
  if (Checker *checker = activeChecker) checker->unchecked.passCallback(function);
}

void __spawnsan_unchecked_construct(const char *what, const void *scheduler, const char *symbol) noexcept {
  if (Checker *checker = activeChecker) checker->unchecked.startConstruct(what, scheduler, symbol);
}

void __spawnsan_unchecked_keywords(const char *source, void (*code)()) noexcept {
  rememberKeywords(source, reinterpret_cast<const void *>(code));
}
