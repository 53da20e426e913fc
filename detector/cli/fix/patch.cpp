#include "detector/cli/fix/patch.h"

#include "detector/report/files.h"

#include <algorithm>
#include <utility>

namespace spawnsan::cli {

std::vector<std::string> linesOf(std::string_view text) {
  std::vector<std::string> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

PatchedFile::PatchedFile(const std::filesystem::path &path)
    : original_(linesOf(report::readInputFile(path))), replacements_(original_) {}

std::pair<std::size_t, std::size_t> PatchedFile::locate(unsigned line, unsigned column) const {
  for (std::size_t index = 0; index < replacements_.size(); ++index) {
    std::size_t offset = column - 1;
    for (const std::string &text : linesOf(replacements_[index])) {
      if (--line == 0) return {index, offset};
      offset += text.size();
    }
  }
  return {replacements_.size(), 0};
}

void PatchedFile::apply(const report::Edit &edit) {
  const auto [first, start] = locate(edit.start.line, edit.start.column);
  const auto [last, end] = locate(edit.end.line, edit.end.column);
  if (last == replacements_.size() || end > replacements_[last].size())
    throw std::runtime_error('\'' + edit.start.file +
                             "' has changed since it was read, or ends lines with a lone CR");
  std::string joined = replacements_[first].substr(0, start) + edit.text + replacements_[last].substr(end);
  for (std::size_t index = first; index < last; ++index) replacements_[index].clear();
  replacements_[last] = std::move(joined);
}

std::string PatchedFile::text() const {
  std::string text;
  for (const std::string &replacement : replacements_) text += replacement;
  return text;
}

unsigned PatchedFile::originalLineOf(unsigned line) const { return locate(line, 1).first + 1; }

} // namespace spawnsan::cli
