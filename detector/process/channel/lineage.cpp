#include "detector/process/channel/lineage.h"

#include "detector/process/channel/descriptor.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fcntl.h>
#include <string_view>

namespace spawnsan::channel {
namespace {

template <class Number> Number fieldOf(std::string_view fields, int index) {
  for (; index > 0; --index) fields.remove_prefix(fields.find(' ') + 1);
  Number number = 0;
  std::from_chars(fields.data(), fields.data() + fields.size(), number);
  return number;
}

std::vector<ProcessEntry> walkUpFrom(const std::string &process) {
  std::vector<ProcessEntry> lineage;
  for (auto entry = readProcessEntry(process); entry; entry = readProcessEntry(std::to_string(entry->parent)))
    lineage.push_back(*entry);
  return lineage;
}

} // namespace

std::optional<ProcessEntry> readProcessEntry(const std::string &process) {
  const Descriptor file(open(("/proc/" + process + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> buffer{};
  const ssize_t size = file ? read(file.get(), buffer.data(), buffer.size()) : 0;
  if (size <= 0) return std::nullopt;
  // It reads "ID (NAME) STATE PARENT ...", and NAME may hold any character.
  const std::string_view text(buffer.data(), size);
  const std::size_t nameStart = text.find('(') + 1;
  const std::size_t nameEnd = text.rfind(") ");
  if (nameEnd == std::string_view::npos) return std::nullopt;
  const std::string_view fromState = text.substr(nameEnd + 2);
  return ProcessEntry{fieldOf<pid_t>(text, 0), fieldOf<pid_t>(fromState, 1),
                      fieldOf<std::uint64_t>(fromState, 19),
                      std::string(text.substr(nameStart, nameEnd - nameStart))};
}

// An ancestor that ends during a walk cuts it short. By the next walk its children have a new parent.
std::vector<ProcessEntry> lineageOf(const std::string &process) {
  for (std::vector<ProcessEntry> previous;;) {
    std::vector<ProcessEntry> lineage = walkUpFrom(process);
    if (std::ranges::equal(lineage, previous, {}, &ProcessEntry::id, &ProcessEntry::id)) return lineage;
    previous = std::move(lineage);
  }
}

} // namespace spawnsan::channel
