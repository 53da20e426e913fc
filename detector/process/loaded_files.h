// What the dynamic loader knows about an address.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace spawnsan {

inline bool contains(std::span<const char> bytes, std::uintptr_t address) {
  return address - reinterpret_cast<std::uintptr_t>(bytes.data()) < bytes.size();
}

/// This thread's variables, for each file that has any.
std::vector<std::span<const char>> threadLocalSegments();

struct LoadedAddress {
  std::string file;   ///< Empty if the address is in none.
  std::string symbol; ///< Demangled. Empty unless the file exports one there.
};

LoadedAddress lookUp(std::uintptr_t address);

std::string demangle(const std::string &symbol);

} // namespace spawnsan
