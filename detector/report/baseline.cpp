#include "detector/report/baseline.h"

#include "detector/report/call_chain.h"
#include "detector/report/fingerprint.h"
#include "detector/report/merger.h"
#include "detector/report/paths.h"
#include "detector/report/terminal.h"

#include <algorithm>
#include <span>
#include <utility>

namespace spawnsan::report {
namespace {

constexpr std::string_view kMagic = "spawnsan-baseline";
constexpr std::string_view kVersion = "1";

/// Has no line number, so that the file changes only when the races do.
std::string describe(const Access &access) {
  const Frame frame = userFrameOf(access);
  return printable(shortenTemplateArguments(frame.function) + " in " +
                   pathOf(frame.position).filename().string());
}

std::string entryFor(const Race &race) {
  const auto [lesser, greater] = std::minmax({describe(race.first), describe(race.second)});
  return race.fingerprint + "  # " + lesser + (greater == lesser ? "" : " and " + greater);
}

} // namespace

Baseline readBaseline(const std::string &path, const FileCopies &copies) {
  const std::vector<ListEntry> entries = readListFile(path, copies);
  if (entries.empty()) return {};
  const ListEntry &header = entries.front();
  if (!header.text.starts_with(kMagic))
    header.reject("this is not a baseline; 'spawnsan check --write-baseline FILE' writes one");
  if (trimmed(std::string_view(header.text).substr(kMagic.size())) != kVersion)
    header.reject("this version of SpawnSan reads only baselines of version " + std::string(kVersion));

  Baseline baseline;
  for (const ListEntry &entry : std::span(entries).subspan(1)) {
    if (entry.text.size() != kFingerprintDigits ||
        entry.text.find_first_not_of("0123456789abcdef") != std::string::npos)
      entry.reject("expected a fingerprint of 16 hex digits, not '" + entry.text + '\'');
    baseline.insert(entry.text);
  }
  return baseline;
}

void claimEntry(Baseline &baseline, Race &race) {
  if (baseline.extract(race.fingerprint)) race.suppression = {Suppressor::Baseline};
}

Baseline applyBaseline(Baseline baseline, Report &report) {
  for (Race &race : report.suppressed)
    if (race.suppression.by == Suppressor::Baseline) race.suppression = {};
  Merger merger;
  merger.add(std::move(report));
  report = std::move(merger).result();

  for (Race &race : std::exchange(report.races, {})) {
    claimEntry(baseline, race);
    (race.isSuppressed() ? report.suppressed : report.races).push_back(std::move(race));
  }
  return baseline;
}

std::string renderBaseline(const Report &report, const Baseline &retained) {
  std::multiset<std::string> entries = retained;
  for (const Race &race : report.races) entries.insert(entryFor(race));
  for (const Race &race : report.suppressed)
    if (race.suppression.by == Suppressor::Baseline) entries.insert(entryFor(race));
  std::string text =
      "# Known races, for 'spawnsan check --baseline'. Delete a line when its race is fixed.\n" +
      std::string(kMagic) + ' ' + std::string(kVersion) + '\n';
  for (const std::string &entry : entries) text += entry + '\n';
  return text;
}

} // namespace spawnsan::report
