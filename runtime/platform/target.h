// What SpawnSan takes for granted about x86-64 and Linux, the one target that it supports. CMake compiles
// this file to find out, so it needs no other header.
#pragma once

#if !defined(__x86_64__) || !defined(__LP64__) || !defined(__linux__)
#error "SpawnSan supports only x86-64 Linux."
#endif

namespace spawnsan::platform {

/// Linux maps nothing higher unless a program asks for that address.
inline constexpr unsigned kAddressBits = 47;
inline constexpr unsigned long kPageSize = 4096;
inline constexpr unsigned long kHugePageSize = 2UL << 20;

/// Clang's name for the structure behind a va_list.
inline constexpr const char *kVaListType = "struct.__va_list_tag";

} // namespace spawnsan::platform
