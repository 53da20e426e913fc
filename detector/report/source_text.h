// The lines of a source file, as Clang numbers them.
#pragma once

#include "detector/report/model.h"
#include "runtime/abi/source_lines.h"

#include <map>
#include <optional>
#include <string_view>

namespace spawnsan::report {

/// A line without its end, split at a column.
struct SourceLine {
  std::string before;
  std::string rest;
};

class SourceText {
public:
  /// Reads the position's file. One that cannot be read has no lines.
  explicit SourceText(const SourcePosition &position);
  SourceText(const SourceText &) = delete;
  SourceText &operator=(const SourceText &) = delete;

  [[nodiscard]] std::optional<SourceLine> at(unsigned line, unsigned column = 0) const;
  [[nodiscard]] LineFacts factsOf(unsigned line) const {
    const auto [entry, isNew] = facts_.try_emplace(line);
    return isNew ? entry->second = factsOfLine(lines_, line) : entry->second;
  }

private:
  std::string bytes_;
  std::vector<std::string_view> lines_;
  mutable std::map<unsigned, LineFacts> facts_;
};

} // namespace spawnsan::report
