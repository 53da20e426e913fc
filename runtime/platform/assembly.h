// What the passes recognise in a program's x86-64 assembly, as POSIX regular expressions that ignore case.
#pragma once

namespace spawnsan::platform {

/// An exchange with memory locks by itself.
inline constexpr const char *kLockedAssembly = "(^|[^a-z_])(lock([^a-z_]|$)|xchg)";
/// Locks the stack or the like only for the ordering, if it has no operand in memory.
inline constexpr const char *kFenceAssembly = "(^|[^a-z_])(mfence|lock)([^a-z_]|$)";
/// Names memory without reading or writing it.
inline constexpr const char *kNoAccessAssembly = "^[[:space:]]*($|(prefetch|clflush|clwb|lea)[^;\n]*$)";

/// LLVM's name for `_mm_mfence`.
inline constexpr const char *kFenceIntrinsic = "llvm.x86.sse2.mfence";

} // namespace spawnsan::platform
