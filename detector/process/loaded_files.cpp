#include "detector/process/loaded_files.h"

#include <algorithm>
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

LoadedFile fileAt(const void *address) {
  Dl_info found{};
  link_map *file = nullptr;
  if (dladdr1(address, &found, reinterpret_cast<void **>(&file), RTLD_DL_LINKMAP) == 0) return {};
  return {found.dli_fbase, file->l_addr, found.dli_fname, *file->l_name == '\0'};
}

const char *symbolAt(const void *address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 && found.dli_saddr == address ? found.dli_sname : nullptr;
}

bool isReadOnly(std::uintptr_t address) {
  const auto holdsIt = [](dl_phdr_info *file, std::size_t, void *wanted) -> int {
    return std::ranges::any_of(std::span(file->dlpi_phdr, file->dlpi_phnum), [&](const ElfW(Phdr) & segment) {
      return (segment.p_type == PT_GNU_RELRO ||
              (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)) &&
             reinterpret_cast<std::uintptr_t>(wanted) - (file->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
    });
  };
  return dl_iterate_phdr(holdsIt, reinterpret_cast<void *>(address)) != 0;
}

const void *definitionFor(const char *symbol, const void *user, bool (*isWanted)(const void *definition)) {
  const void *definition = nullptr;
  const auto search = [&](void *scope) {
    if (const void *found = definition ? nullptr : dlsym(scope, symbol); found && isWanted(found))
      definition = found;
  };
  search(RTLD_DEFAULT);
  search(RTLD_NEXT);
  // The libraries that dlopen loaded for the user's sake follow it.
  Dl_info unused{};
  link_map *file = nullptr;
  dladdr1(user, &unused, reinterpret_cast<void **>(&file), RTLD_DL_LINKMAP);
  for (; file && !definition; file = file->l_next) {
    if (void *scope = dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD)) {
      search(scope);
      dlclose(scope);
    }
  }
  dlerror();
  return definition;
}

std::string demangle(const std::string &symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return readable ? readable.get() : symbol;
}

} // namespace spawnsan
