// The `called_from_lib:` rules of a suppression file, which name the libraries and objects that need no
// checking.
#pragma once

#include "detector/report/list_file.h"

namespace spawnsan::report {

/// Returns their patterns. readRules() is the one to refuse a malformed line.
inline std::vector<std::string> readTrustedFiles(const std::string &path, const FileCopies &copies = {}) {
  std::vector<std::string> patterns;
  for (const ListEntry &entry : readListFile(path, copies)) {
    const std::string_view text = entry.text;
    if (const std::size_t colon = text.find(':'); trimmed(text.substr(0, colon)) == "called_from_lib")
      patterns.emplace_back(trimmed(text.substr(colon + 1)));
  }
  return patterns;
}

} // namespace spawnsan::report
