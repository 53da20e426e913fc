// What the first bytes of a function say about it, on x86-64.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace spawnsan::platform {

// A function that was built for checking starts with an eight-byte no-op whose operand is this tag. It stays
// with the code, so it tells which file's copy of an inline function the linker kept. A debugger's breakpoint
// overwrites only the first byte.
inline constexpr std::uint32_t kCheckedTag = 0xC4EC5A9D;
inline constexpr unsigned kCheckedTagOffset = 4;
inline constexpr std::uint64_t kCheckedPrologue = std::uint64_t{kCheckedTag} << 32 | 0x00841F0F;

inline bool isCheckedFunction(const void *entry) {
  return std::memcmp(static_cast<const char *>(entry) + kCheckedTagOffset, &kCheckedTag,
                     sizeof kCheckedTag) == 0;
}

/// Gives the address that a call would go to: the function, or its stub in the procedure linkage table.
/// Taking the function's own address would make the loader bind it at once, and fail if it is not loaded yet.
inline constexpr const char *kCallTargetAssembly = "leaq ${1:p}@PLT(%rip), $0";
inline constexpr const char *kCallTargetConstraints = "=r,^Ws";

/// Where a stub of the procedure linkage table jumps to now; any other entry is returned as it is. Until its
/// first call, a stub may lead into its own table.
inline const void *pastStub(const void *entry) {
  const char *code = static_cast<const char *>(entry);
  const auto skip = [&](std::string_view opcode, std::size_t operandSize = 0) {
    const bool matches = std::string_view(code, opcode.size()) == opcode;
    if (matches) code += opcode.size() + operandSize;
    return matches;
  };
  skip("\xF3\x0F\x1E\xFA"); // endbr64
  skip("\x41\xBB", 4);      // mov $index, %r11d
  skip("\xF2");             // bnd
  std::int32_t distance = 0;
  if (!skip("\xFF\x25", sizeof distance)) return entry; // jmp *distance(%rip)
  std::memcpy(&distance, code - sizeof distance, sizeof distance);
  return *reinterpret_cast<const void *const *>(code + distance);
}

} // namespace spawnsan::platform
