#include "detector/report/list_file.h"

#include "detector/report/files.h"
#include "runtime/abi/source_lines.h"

#include <algorithm>
#include <stdexcept>

namespace spawnsan::report {

void ListEntry::reject(const std::string &reason) const { throw std::runtime_error(place + ": " + reason); }

std::vector<ListEntry> readListFile(const std::string &path, const FileCopies &copies) {
  const std::string bytes = copies.contains(path) ? copies.at(path) : readInputFile(path);
  if (bytes.find('\0') != std::string::npos)
    throw std::runtime_error('\'' + path + "' is UTF-16 or binary; save it as UTF-8");
  std::vector<ListEntry> entries;
  unsigned number = 0;
  for (std::string_view line : splitLines(bytes)) {
    ++number;
    // On any line, since such files are joined with cat.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    line = trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (!line.empty() && !line.starts_with('#'))
      entries.push_back({std::string(line), path + ':' + std::to_string(number)});
  }
  return entries;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

} // namespace spawnsan::report
