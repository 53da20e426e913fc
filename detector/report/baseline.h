// The races that a project already knows of. docs/ci.md describes the file.
#pragma once

#include "detector/report/list_file.h"
#include "detector/report/race_id.h"

#include <set>

namespace spawnsan::report {

/// Signatures, and the fingerprints of version 1. Identical lines of one function share theirs, so each entry
/// excuses only one pair of lines.
using Baseline = std::multiset<std::string>;

enum class Entry : std::uint8_t { None, Fingerprint, Signature };
Entry kindOfEntry(std::string_view text);

/// Throws std::runtime_error.
Baseline readBaseline(const std::string &path, const FileCopies &copies = {});

/// Of the lines that its races are on.
std::set<std::string> lineSignaturesIn(const Baseline &baseline);

/// Gives each entry to the first race that it fits.
class BaselineClaims {
public:
  explicit BaselineClaims(Baseline baseline) : unclaimed_(std::move(baseline)) {}

  /// Suppresses the race if there is an entry for it.
  Entry claim(Race &race);
  [[nodiscard]] const Baseline &unclaimed() const { return unclaimed_; }

private:
  bool claim(const std::string &entry, const RaceKey &holder);

  Baseline unclaimed_;
  std::set<std::pair<std::string, RaceKey>> claimed_;
};

/// Each process has judged by its own races alone, so this decides anew which of them all are known. Returns
/// the entries that no race claimed.
Baseline applyBaseline(Baseline baseline, Report &report);

/// A file with every race that no rule or comment suppresses, and with the `retained` entries.
std::string renderBaseline(const Report &report, const Baseline &retained);

} // namespace spawnsan::report
