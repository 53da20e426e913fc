// The floating-point environment of x86-64, which the SSE and x87 units each keep a part of.
#pragma once

#include <cstdint>

namespace spawnsan::platform {

/// The exceptions that have been raised. Both units use the same bits.
using FloatFlags = std::uint32_t;
inline constexpr FloatFlags kAllFloatFlags = 0x3F;

/// Rounding, precision, traps and the flushing of subnormal numbers.
struct alignas(8) FloatModes {
  std::uint32_t sse;
  std::uint16_t x87;
};

inline FloatModes currentFloatModes() {
  FloatModes modes{__builtin_ia32_stmxcsr() & ~kAllFloatFlags, 0};
  asm volatile("fnstcw %0" : "=m"(modes.x87));
  return modes;
}

inline FloatFlags currentFloatFlags() {
  std::uint16_t x87 = 0;
  asm volatile("fnstsw %0" : "=m"(x87));
  return (__builtin_ia32_stmxcsr() | x87) & kAllFloatFlags;
}

/// The flags go to the SSE unit, where setting one does not trap. `fetestexcept` asks both.
inline void setFloatEnvironment(FloatModes modes, FloatFlags flags) {
  asm volatile("fnclex\n"
               "fldcw %0"
               :
               : "m"(modes.x87));
  __builtin_ia32_ldmxcsr(modes.sse | flags);
}

/// LLVM's name for `_mm_setcsr`.
inline constexpr const char *kSetFloatModesIntrinsic = "llvm.x86.sse.ldmxcsr";
/// A POSIX regular expression for the assembly that changes the modes.
inline constexpr const char *kSetFloatModesAssembly = "ldmxcsr|fldcw|fldenv";

} // namespace spawnsan::platform
