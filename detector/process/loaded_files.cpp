#include "detector/process/loaded_files.h"

#include <cxxabi.h>
#include <link.h>
#include <memory>

namespace spawnsan {

std::vector<std::span<const char>> threadLocalSegments() {
  std::vector<std::span<const char>> segments;
  dl_iterate_phdr(
      [](dl_phdr_info *file, std::size_t, void *found) {
        for (const ElfW(Phdr) & segment : std::span(file->dlpi_phdr, file->dlpi_phnum))
          if (segment.p_type == PT_TLS && file->dlpi_tls_data)
            static_cast<decltype(segments) *>(found)->emplace_back(
                static_cast<const char *>(file->dlpi_tls_data), segment.p_memsz);
        return 0;
      },
      &segments);
  return segments;
}

LoadedAddress lookUp(std::uintptr_t address) {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void *>(address), &found) == 0) return {};
  return {found.dli_fname, demangle(found.dli_sname ? found.dli_sname : "")};
}

std::string demangle(const std::string &symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return readable ? readable.get() : symbol;
}

} // namespace spawnsan
