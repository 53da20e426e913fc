#include "detector/report/source_text.h"

#include "detector/report/files.h"
#include "detector/report/paths.h"

#include <algorithm>

namespace spawnsan::report {

SourceText::SourceText(const SourcePosition &position)
    : bytes_(readRegularFile(pathOf(position)).value_or("")), lines_(splitLines(bytes_)) {}

std::optional<SourceLine> SourceText::at(unsigned line, unsigned column) const {
  if (line == 0 || line > lines_.size()) return std::nullopt;
  const std::string_view text = lines_[line - 1];
  // Clang's columns count the mark.
  const std::size_t start = line == 1 && text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const std::size_t split = std::clamp<std::size_t>(std::max(column, 1U) - 1, start, text.size());
  return SourceLine{std::string(text.substr(start, split - start)), std::string(text.substr(split))};
}

} // namespace spawnsan::report
