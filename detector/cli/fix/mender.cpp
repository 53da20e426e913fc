#include "detector/cli/fix/mender.h"

#include "detector/cli/schedules/schedule_reports.h"
#include "detector/report/forks.h"
#include "detector/report/race_id.h"
#include "detector/report/terminal.h"
#include "detector/report/wording.h"

#include <algorithm>

namespace spawnsan::cli {

Mender::Mender(ProgramCopy &copy, Comparison &comparison, std::filesystem::path root)
    : copy_(copy), comparison_(comparison), root_(std::move(root)), latest_(copy.check()) {}

Mender::Line Mender::lineOf(const report::SourcePosition &position, const Patch &patch) const {
  const std::filesystem::path original = copy_.originalOf(position);
  const auto patched = patch.find(original);
  return {original, patched == patch.end() ? position.line : patched->second.originalLineOf(position.line)};
}

Mender::Occurrence Mender::occurrenceOf(const report::Race &race, const Patch &patch) const {
  const auto [lesser, greater] = std::minmax(
      {lineOf(report::locationOf(race.first), patch), lineOf(report::locationOf(race.second), patch)});
  const report::Frame *fork = report::forkOf(race);
  return {{lesser, greater, race.object.name}, fork ? lineOf(fork->position, patch) : Line{}};
}

std::string Mender::describe(const Line &line) const {
  return report::printable(line.first.lexically_proximate(root_).string()) + ':' +
         std::to_string(line.second);
}

void Mender::mendAll() {
  if (latest_.findings.races.empty()) return;
  if (latest_.trial.ending.timedOut)
    throw std::runtime_error("the program did not end in time; raise --timeout");
  hasTeams_ = std::ranges::any_of(latest_.findings.races, [](const report::Race &race) {
    return std::ranges::count(race.first.stack, report::Construct::OpenMp, &report::Frame::construct) != 0;
  });
  const Trial serial = hasTeams_ ? copy_.runOnOneThread() : latest_.trial;
  if (serial.ending.timedOut)
    throw std::runtime_error("the program does not end in time on one thread, so no patch can be tried");
  comparison_.learnSerialResult(serial, copy_.runOnOneThread(ProgramCopy::Clocks::Skewed));
  for (;;) {
    copy_.install(patch_);
    const std::vector<report::Cause> causes = report::causesOf(latest_.findings);
    const auto next = std::ranges::find_if(causes, [&](const report::Cause &cause) {
      return !givenUp_.contains(occurrenceOf(cause.clearest(), patch_));
    });
    if (next == causes.end()) return;
    mend(*next);
  }
}

void Mender::mend(const report::Cause &cause) {
  std::set<Occurrence> occurrences;
  for (const report::Race *race : cause.races) occurrences.insert(occurrenceOf(*race, patch_));
  const std::string title = report::explain(cause.clearest()).title + ", at " +
                            describe(lineOf(report::locationOf(cause.clearest().first), patch_));
  std::vector<std::string> reasons;
  if (cause.remedies.empty()) reasons.push_back(cause.obstacle);
  for (const report::Remedy &remedy : cause.remedies) {
    const std::string change =
        describe(lineOf(remedy.edits.front().start, patch_)) + ": " + report::printable(remedy.summary);
    const std::optional<std::string> objection = tryRemedy(remedy, occurrences);
    if (!objection) {
      printHeadline("patch for the " + title, /*isBad=*/false);
      printDifferences({change});
      mended_.merge(occurrences);
      return;
    }
    reasons.push_back(change + ": tried, but " + *objection);
  }
  printHeadline("no patch for the " + title, /*isBad=*/true);
  printDifferences(reasons);
  givenUp_.merge(occurrences);
}

std::optional<std::string> Mender::tryRemedy(const report::Remedy &remedy,
                                             const std::set<Occurrence> &mustGo) {
  Patch patch = patch_;
  // From the end, so that no edit moves the next.
  std::vector<report::Edit> edits = remedy.edits;
  std::ranges::sort(edits, [](const report::Edit &left, const report::Edit &right) {
    return std::tie(left.start.line, left.start.column, left.end.column) >
           std::tie(right.start.line, right.start.column, right.end.column);
  });
  for (const report::Edit &edit : edits) {
    const std::filesystem::path original = copy_.originalOf(edit.start);
    if (!copy_.canPatch(original)) return "the file is not under the source root";
    patch.try_emplace(original, original).first->second.apply(edit);
  }
  copy_.install(patch);
  if (!copy_.rebuild()) return "the program no longer builds";
  CheckedRun run = copy_.check();
  if (auto objection = judgeFindings(run.findings, patch, mustGo)) return objection;
  if (auto objection = judgeOutput(run, remedy)) return objection;
  patch_ = std::move(patch);
  latest_ = std::move(run);
  return std::nullopt;
}

std::optional<std::string> Mender::judgeFindings(const report::Report &findings, const Patch &patch,
                                                 const std::set<Occurrence> &mustGo) const {
  std::set<Pair> known;
  for (const report::Race &race : latest_.findings.races) known.insert(occurrenceOf(race, patch_).first);
  for (const report::Race &race : findings.races) {
    const Occurrence occurrence = occurrenceOf(race, patch);
    const std::string lines =
        describe(get<0>(occurrence.first)) + " and " + describe(get<1>(occurrence.first));
    if (mustGo.contains(occurrence) || mended_.contains(occurrence)) return lines + " still race";
    if (!known.contains(occurrence.first)) return lines + " then race";
  }
  // Gaps name lines, which a patch moves.
  if (findings.gaps.size() > latest_.findings.gaps.size())
    return "the run is then incomplete: " + report::printable(findings.gaps.front());
  return std::nullopt;
}

std::optional<std::string> Mender::judgeOutput(const CheckedRun &run, const report::Remedy &remedy) {
  const Comparison::Result inTeam = comparison_.resultOf(run.trial);
  const Comparison::Result alone = hasTeams_ ? comparison_.resultOf(copy_.runOnOneThread()) : inTeam;
  if (alone != comparison_.serial()) {
    std::string objection = "it changes the result on one thread:";
    for (const std::string &line : comparison_.differences(alone)) objection += "\n    " + line;
    return objection;
  }
  // One thread has one copy, so only a team can show that a value had to pass between iterations.
  if (remedy.mayCutDependence && inTeam != alone && inTeam != comparison_.resultOf(latest_.trial))
    return "it changes the result of a team, so an iteration needs what another wrote";
  return std::nullopt;
}

} // namespace spawnsan::cli
