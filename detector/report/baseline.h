// The races that a project already knows of. docs/ci.md describes the file.
#pragma once

#include "detector/report/list_file.h"
#include "detector/report/model.h"

#include <set>

namespace spawnsan::report {

/// Fingerprints. Identical lines of one function share theirs, so each entry excuses only one race.
using Baseline = std::multiset<std::string>;

/// Throws std::runtime_error.
Baseline readBaseline(const std::string &path, const FileCopies &copies = {});

/// Suppresses the race if the baseline has an entry for it, and uses that entry up.
void claimEntry(Baseline &baseline, Race &race);

/// Each process has judged by its own races alone, so this decides anew which of them all are known. Returns
/// the entries that no race claimed.
Baseline applyBaseline(Baseline baseline, Report &report);

/// A file with every race that no rule or comment suppresses, and with the `retained` entries.
std::string renderBaseline(const Report &report, const Baseline &retained);

} // namespace spawnsan::report
