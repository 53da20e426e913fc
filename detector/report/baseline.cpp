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
constexpr std::string_view kVersion = "2";

/// Has no line number, so that the file changes only when the races do.
std::string describe(const Access &access) {
  const Frame frame = userFrameOf(access);
  return printable(shortenTemplateArguments(frame.function) + " in " +
                   pathOf(frame.position).filename().string());
}

std::string describeObject(const Race &race) {
  if (!race.object.name.empty()) return ", on " + printable(shortenTemplateArguments(race.object.name));
  const Stack allocators = allocatorsOf(race);
  if (allocators.empty()) return {};
  return ", on a block from " + printable(shortenTemplateArguments(allocators.back().function));
}

std::string entryFor(const Race &race) {
  const auto [lesser, greater] = std::minmax({describe(race.first), describe(race.second)});
  return signatureOf(race) + "  # " + lesser + (greater == lesser ? "" : " and " + greater) +
         describeObject(race);
}

/// How many races two lines have on one object depends on which of their checks the optimiser has merged.
RaceKey withoutColumns(RaceKey key) {
  get<2>(key.lesser) = get<2>(key.greater) = 0;
  return key;
}

RaceKey withoutObject(const RaceKey &key) { return {key.lesser, key.greater, Storage::Unknown, {}, {}}; }

bool isHex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

} // namespace

Entry kindOfEntry(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos)
    return isHex(text, kFingerprintDigits) ? Entry::Fingerprint : Entry::None;
  return isHex(text.substr(0, dash), 2 * kLineDigits) && isHex(text.substr(dash + 1), kLineDigits)
             ? Entry::Signature
             : Entry::None;
}

Baseline readBaseline(const std::string &path, const FileCopies &copies) {
  const std::vector<ListEntry> entries = readListFile(path, copies);
  if (entries.empty()) return {};
  const ListEntry &header = entries.front();
  if (!header.text.starts_with(kMagic))
    header.reject("this is not a baseline; 'spawnsan check --write-baseline FILE' writes one");
  if (const auto version = trimmed(std::string_view(header.text).substr(kMagic.size()));
      version != "1" && version != kVersion)
    header.reject("this version of SpawnSan reads only baselines up to version " + std::string(kVersion));

  Baseline baseline;
  for (const ListEntry &entry : std::span(entries).subspan(1)) {
    if (kindOfEntry(entry.text) == Entry::None)
      entry.reject("expected a fingerprint of 16 hex digits, a '-' and 8 more, not '" + entry.text + '\'');
    baseline.insert(entry.text);
  }
  return baseline;
}

std::set<std::string> lineSignaturesIn(const Baseline &baseline) {
  std::set<std::string> lines;
  for (const std::string &entry : baseline)
    if (kindOfEntry(entry) == Entry::Signature)
      lines.insert({entry.substr(0, kLineDigits), entry.substr(kLineDigits, kLineDigits)});
  return lines;
}

bool BaselineClaims::claim(const std::string &entry, const RaceKey &holder) {
  if (unclaimed_.contains(entry) && claimed_.emplace(entry, holder).second) unclaimed_.extract(entry);
  return claimed_.contains({entry, holder});
}

Entry BaselineClaims::claim(Race &race) {
  const RaceKey key = raceKey(race);
  Entry entry = Entry::None;
  if (claim(signatureOf(race), withoutColumns(key)))
    entry = Entry::Signature;
  else if (claim(race.fingerprint, withoutObject(key)))
    entry = Entry::Fingerprint;
  if (entry != Entry::None) race.suppression = {Suppressor::Baseline};
  return entry;
}

Baseline applyBaseline(Baseline baseline, Report &report) {
  for (Race &race : report.suppressed)
    if (race.suppression.by == Suppressor::Baseline) race.suppression = {};
  Merger merger;
  merger.add(std::move(report));
  report = std::move(merger).result();

  BaselineClaims claims(std::move(baseline));
  for (Race &race : std::exchange(report.races, {})) {
    claims.claim(race);
    (race.isSuppressed() ? report.suppressed : report.races).push_back(std::move(race));
  }
  return claims.unclaimed();
}

std::string renderBaseline(const Report &report, const Baseline &retained) {
  std::multiset<std::string> entries = retained;
  std::set<std::pair<std::string, RaceKey>> seen;
  const auto add = [&](const Race &race) {
    if (seen.emplace(signatureOf(race), withoutColumns(raceKey(race))).second) entries.insert(entryFor(race));
  };
  std::ranges::for_each(report.races, add);
  for (const Race &race : report.suppressed)
    if (race.suppression.by == Suppressor::Baseline) add(race);
  std::string text =
      "# Known races, for 'spawnsan check --baseline'. Delete a line when its race is fixed.\n" +
      std::string(kMagic) + ' ' + std::string(kVersion) + '\n';
  for (const std::string &entry : entries) text += entry + '\n';
  return text;
}

} // namespace spawnsan::report
