#include "instrumentation/driver/link_map.h"

#include "runtime/abi/linked_objects.h"

#include <llvm/ADT/StringExtras.h>

#include <optional>
#include <set>
#include <vector>

namespace spawnsan::driver {
namespace {
using llvm::StringRef;

struct InputSection {
  StringRef name;
  StringRef file;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

bool takeNumber(StringRef &text, std::uint64_t &number) {
  text = text.ltrim();
  text.consume_front("0x");
  return !text.consumeInteger(16, number);
}

/// ` .text.f  0x1140  0x23 a.o`, which goes on in the next line after a long name.
std::optional<InputSection> inGnuFormat(StringRef text) {
  if (!text.starts_with(" .text")) return std::nullopt;
  InputSection section;
  std::tie(section.name, text) = llvm::getToken(text);
  if (!takeNumber(text, section.start) || !takeNumber(text, section.size)) return std::nullopt;
  section.file = text.split('\n').first.ltrim();
  return section;
}

/// `1760  1760  23  16  a.o:(.text.f)`: the address, the load address, the size and the alignment.
std::optional<InputSection> inLldFormat(StringRef text) {
  text = text.split('\n').first;
  InputSection section;
  std::tie(text, section.name) = text.rsplit(":(");
  std::uint64_t unused = 0;
  if (!section.name.starts_with(".text") || !section.name.consume_back(")") ||
      !takeNumber(text, section.start) || !takeNumber(text, unused) || !takeNumber(text, section.size) ||
      !takeNumber(text, unused) || !text.starts_with(" "))
    return std::nullopt;
  section.file = text.ltrim();
  return section;
}

/// In the order of their addresses, with neighbours from one file joined. Adds to `checked` on the way.
std::vector<InputSection> codeIn(StringRef map, std::set<StringRef> &checked) {
  std::vector<InputSection> code;
  for (; !map.empty(); map = map.split('\n').second) {
    auto section = inGnuFormat(map);
    if (!section) section = inLldFormat(map);
    // Discarded sections are listed at address zero.
    if (!section || section->start == 0 || section->size == 0) continue;
    if (section->name == StringRef(kCheckedObjectSection)) checked.insert(section->file);
    if (!code.empty() && code.back().file == section->file && code.back().start < section->start)
      code.back().size = section->start + section->size - code.back().start;
    else
      code.push_back(*section);
  }
  return code;
}

} // namespace

std::string uncheckedObjectsIn(std::string_view map) {
  std::set<StringRef> checked;
  std::string lines;
  for (const InputSection &section : codeIn(map, checked))
    if (!checked.contains(section.file))
      lines += llvm::utohexstr(section.start) + ' ' + llvm::utohexstr(section.start + section.size) + ' ' +
               section.file.str() + '\n';
  return lines;
}

} // namespace spawnsan::driver
