// What the detector asks of the x86-64 processor that it runs on.
#pragma once

#include <cstdint>
#include <ucontext.h>

/// On a function that may be called only if hasWideVectors().
#define SPAWNSAN_WIDE_VECTORS [[gnu::target("avx2")]]

namespace spawnsan::platform {

inline bool hasWideVectors() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2");
}

/// Of the code that a signal interrupted.
inline std::uintptr_t stackPointerOf(const ucontext_t &context) { return context.uc_mcontext.gregs[REG_RSP]; }

} // namespace spawnsan::platform
