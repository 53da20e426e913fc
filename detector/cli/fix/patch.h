// Edits to source files, kept line by line of the originals. No file is written.
#pragma once

#include "detector/report/causes.h"

#include <filesystem>
#include <map>

namespace spawnsan::cli {

/// With their ends.
std::vector<std::string> linesOf(std::string_view text);

class PatchedFile {
public:
  /// Throws std::runtime_error.
  explicit PatchedFile(const std::filesystem::path &path);

  /// The edit's positions are in text().
  void apply(const report::Edit &edit);

  [[nodiscard]] std::string text() const;
  /// A new line counts as the original one that it comes before.
  [[nodiscard]] unsigned originalLineOf(unsigned line) const;

  [[nodiscard]] const std::vector<std::string> &originalLines() const { return original_; }
  /// For each of those, the lines that stand in its place.
  [[nodiscard]] const std::vector<std::string> &replacements() const { return replacements_; }

private:
  /// The replacement that has the position, and its offset there.
  [[nodiscard]] std::pair<std::size_t, std::size_t> locate(unsigned line, unsigned column) const;

  std::vector<std::string> original_;
  std::vector<std::string> replacements_;
};

/// By the canonical paths of the originals.
using Patch = std::map<std::filesystem::path, PatchedFile>;

} // namespace spawnsan::cli
