// The words through which a loaded file calls functions that the dynamic loader has bound.
#pragma once

#include <cstdint>
#include <link.h>
#include <span>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace spawnsan::platform {

struct ImportSlot {
  const char *symbol;
  void **address;
  bool isDefinedInFile;
  bool isReadOnly; ///< The loader has protected it.

  /// Other threads may be calling through it. False if the system refuses.
  [[nodiscard]] bool bind(void *function) const {
    const std::uintptr_t pageSize = getpagesize();
    void *page = reinterpret_cast<char *>(address) - (reinterpret_cast<std::uintptr_t>(address) % pageSize);
    if (isReadOnly && mprotect(page, pageSize, PROT_READ | PROT_WRITE) != 0) return false;
    __atomic_store_n(address, function, __ATOMIC_RELEASE);
    return !isReadOnly || mprotect(page, pageSize, PROT_READ) == 0;
  }
};

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers
inline std::vector<ImportSlot> importSlotsOf(const dl_phdr_info &file) {
  const Elf64_Dyn *dynamic = nullptr;
  std::uintptr_t protectedStart = 0;
  std::uintptr_t protectedEnd = 0;
  for (const Elf64_Phdr &segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    const std::uintptr_t start = file.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) dynamic = reinterpret_cast<const Elf64_Dyn *>(start);
    if (segment.p_type != PT_GNU_RELRO) continue;
    protectedStart = start;
    protectedEnd = (start + segment.p_memsz) / getpagesize() * getpagesize();
  }
  const auto entry = [&](Elf64_Sxword tag) -> std::uintptr_t {
    for (const Elf64_Dyn *at = dynamic; at && at->d_tag != DT_NULL; ++at)
      if (at->d_tag == tag) return at->d_un.d_val;
    return 0;
  };
  // The loader has added the file's address to the tables' own, unless it could not write to them.
  const auto table = [&](Elf64_Sxword tag) {
    return entry(tag) + (entry(tag) < file.dlpi_addr ? file.dlpi_addr : 0);
  };
  const auto *symbols = reinterpret_cast<const Elf64_Sym *>(table(DT_SYMTAB));
  const auto *names = reinterpret_cast<const char *>(table(DT_STRTAB));

  std::vector<ImportSlot> slots;
  for (const auto &[start, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    for (const Elf64_Rela &relocation :
         std::span(reinterpret_cast<const Elf64_Rela *>(table(start)), entry(size) / sizeof(Elf64_Rela))) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      const Elf64_Sym &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      const std::uintptr_t address = file.dlpi_addr + relocation.r_offset;
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
        slots.push_back({names + symbol.st_name, reinterpret_cast<void **>(address),
                         symbol.st_shndx != SHN_UNDEF, address >= protectedStart && address < protectedEnd});
    }
  }
  return slots;
}
// NOLINTEND(performance-no-int-to-ptr)

/// Whether the address is a function of its file, and not a stub that stands for another file's.
inline bool isDefinition(const void *function) {
  Dl_info file{};
  Elf64_Sym *symbol = nullptr;
  return dladdr1(function, &file, reinterpret_cast<void **>(&symbol), RTLD_DL_SYMENT) != 0 && symbol &&
         symbol->st_shndx != SHN_UNDEF;
}

} // namespace spawnsan::platform
