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

/// The executable, or a shared library.
struct LoadedFile {
  const void *start = nullptr; ///< Null if there is no such file.
  std::uintptr_t bias = 0;     ///< What was added to the linker's addresses.
  std::string path;
  bool isExecutable = false;
};

LoadedFile fileAt(const void *address);

/// The exported symbol that starts exactly here, or null.
const char *symbolAt(const void *address);

/// Whether the address is in a part of a loaded file that cannot be written once it is loaded.
bool isReadOnly(std::uintptr_t address);

/// Where the loader would bind the symbol for the file that holds `user`, passing over any definition that
/// `isWanted` refuses. Null if nowhere. It clears dlerror().
const void *definitionFor(const char *symbol, const void *user, bool (*isWanted)(const void *definition));

std::string demangle(const std::string &symbol);

} // namespace spawnsan
