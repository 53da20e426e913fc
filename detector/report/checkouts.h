// Finds the sources of a program whose objects may have been compiled in another checkout, as with ccache.
#pragma once

#include "detector/report/source_text.h"

#include <deque>
#include <filesystem>
#include <map>

namespace spawnsan::report {

class Checkouts {
public:
  /// Sources are looked for around each of these directories in turn.
  explicit Checkouts(std::vector<std::filesystem::path> origins) : origins_(std::move(origins)) {}

  /// Whether a comment excuses the frame's line. Nothing if no source near the origins has that line.
  std::optional<bool> isIgnored(const Frame &frame);
  /// Makes the race's positions lead to those sources.
  void relocate(Race &race);

private:
  struct Copy {
    explicit Copy(const SourcePosition &where) : where(where), text(where) {}

    SourcePosition where;
    SourceText text;
  };

  const Copy *copyOf(const SourcePosition &position, std::uint32_t codeHash);
  void relocate(SourcePosition &position, std::uint32_t codeHash);

  std::vector<std::filesystem::path> origins_;
  std::map<std::pair<std::string, std::string>, std::deque<Copy>> copies_;
};

} // namespace spawnsan::report
