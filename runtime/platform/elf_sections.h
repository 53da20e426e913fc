// Reads a section of a linked ELF file, and adds one that is not loaded.
#pragma once

#include <elf.h>
#include <fcntl.h>
#include <span>
#include <string>
#include <unistd.h>
#include <vector>

namespace spawnsan::platform {

class ElfSections {
public:
  /// Has no sections if the file cannot be opened with these flags, or is not 64-bit ELF.
  ElfSections(const char *path, int flags) : fd_(open(path, flags | O_CLOEXEC)) {
    if (!read(std::span(&header_, 1), 0) ||
        std::string_view(reinterpret_cast<const char *>(header_.e_ident), SELFMAG) != ELFMAG ||
        header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_shstrndx >= header_.e_shnum)
      return;
    sections_.resize(header_.e_shnum);
    if (read(std::span(sections_), header_.e_shoff)) names_ = contentsOf(sections_[header_.e_shstrndx]);
    if (names_.empty()) sections_.clear();
  }
  ElfSections(const ElfSections &) = delete;
  ElfSections &operator=(const ElfSections &) = delete;
  ~ElfSections() {
    if (fd_ >= 0) close(fd_);
  }

  [[nodiscard]] bool empty() const { return sections_.empty(); }

  /// Empty if there is no such section.
  [[nodiscard]] std::string contentsOf(std::string_view name) const {
    for (const Elf64_Shdr &section : sections_)
      if (section.sh_name < names_.size() && &names_[section.sh_name] == name) return contentsOf(section);
    return {};
  }

  /// Appends the section, and new copies of the names and the section table. The file's header is written
  /// last, so the file stays sound on failure; errno then says why.
  bool add(std::string_view name, std::string_view contents) {
    const auto start = static_cast<Elf64_Off>(lseek(fd_, 0, SEEK_END));
    Elf64_Shdr &added = sections_.emplace_back();
    added.sh_name = names_.size();
    added.sh_type = SHT_PROGBITS;
    added.sh_offset = start;
    added.sh_size = contents.size();
    added.sh_addralign = 1;
    names_.append(name).push_back('\0');
    Elf64_Shdr &names = sections_[header_.e_shstrndx];
    names.sh_offset = start + contents.size();
    names.sh_size = names_.size();
    header_.e_shoff = (names.sh_offset + names.sh_size + alignof(Elf64_Shdr) - 1) & -alignof(Elf64_Shdr);
    ++header_.e_shnum;
    return write(std::span(contents), start) && write(std::span(names_), names.sh_offset) &&
           write(std::span(sections_), header_.e_shoff) && write(std::span(&header_, 1), 0);
  }

private:
  template <class T> [[nodiscard]] bool read(std::span<T> items, Elf64_Off offset) const {
    return pread(fd_, items.data(), items.size_bytes(), static_cast<off_t>(offset)) ==
           static_cast<ssize_t>(items.size_bytes());
  }

  template <class T> [[nodiscard]] bool write(std::span<T> items, Elf64_Off offset) const {
    return pwrite(fd_, items.data(), items.size_bytes(), static_cast<off_t>(offset)) ==
           static_cast<ssize_t>(items.size_bytes());
  }

  [[nodiscard]] std::string contentsOf(const Elf64_Shdr &section) const {
    std::string bytes(section.sh_size, '\0');
    return read(std::span(bytes), section.sh_offset) ? bytes : "";
  }

  int fd_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
  std::string names_;
};

} // namespace spawnsan::platform
