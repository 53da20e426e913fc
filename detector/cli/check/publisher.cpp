#include "detector/cli/check/publisher.h"

#include "detector/cli/output_names.h"
#include "detector/report/files.h"
#include "detector/report/fingerprint.h"
#include "detector/report/formats.h"
#include "detector/report/json.h"
#include "detector/report/paths.h"
#include "detector/report/text.h"
#include "detector/report/wording.h"

#include <algorithm>
#include <csignal>
#include <unistd.h>
#include <utility>

namespace spawnsan::cli {
namespace fs = std::filesystem;
namespace {

void excuseKnownRaces(const report::Baseline &baseline, report::Report &findings) {
  const std::size_t reported = findings.races.size();
  findings.unseenBaselineEntries = report::applyBaseline(baseline, findings).size();
  if (std::ranges::count(baseline, report::Entry::Fingerprint, report::kindOfEntry) != 0)
    findings.notes.emplace_back("the baseline has entries of version 1, which can hide a new race on the "
                                "same lines or bytes; renew it with --write-baseline");
  else if (findings.races.size() < reported)
    findings.notes.emplace_back("a run without the baseline does not look behind the known races for new "
                                "ones on the same bytes; give each job --baseline too");
}

} // namespace

fs::path chosenSourceRoot(const std::optional<std::string> &given) {
  if (!given) return report::findSourceRoot();
  if (!fs::is_directory(*given))
    throw std::runtime_error("the source root '" + *given + "' is not a directory");
  return fs::canonical(*given);
}

const std::array<Format, 4> kFormats{{{"--json", "Also write the report as JSON", report::renderJson},
                                      {"--sarif", "Also write it as SARIF 2.1.0", report::renderSarif},
                                      {"--junit", "Also write it as JUnit XML", report::renderJunit},
                                      {"--html", "Also write it as a web page", report::renderHtml}}};

Publisher::Publisher(const ReportOptions &options, Arguments inputs)
    : options_(options), sourceRoot_(chosenSourceRoot(options.sourceRoot)) {
  if (options.baseline) inputs.push_back(*options.baseline);
  Arguments outputs;
  for (const std::optional<std::string> &file : options.files)
    if (file) outputs.push_back(*file);
  if (options.baselineToWrite) outputs.push_back(*options.baselineToWrite);
  requireFilesOfTheirOwn(outputs, inputs);

  for (std::size_t index = 0; index < kFormats.size(); ++index)
    if (options.files[index])
      files_.emplace_back(&kFormats[index], report::OutputFile(*options.files[index]));
  if (std::error_code unreadable;
      options.baseline && !fs::exists(*options.baseline, unreadable) && !unreadable)
    throw std::runtime_error("there is no baseline '" + *options.baseline +
                             "'; write it with --write-baseline, or start with an empty file");
  if (options.baseline) baseline_ = report::readBaseline(*options.baseline);
  if (options.baselineToWrite) {
    baselineFile_.emplace(*options.baselineToWrite, report::OutputFile::Earlier::Keep);
    if (fs::is_regular_file(*options.baselineToWrite))
      baseline_ = report::readBaseline(*options.baselineToWrite);
  }
}

std::string Publisher::acceptEveryRace(report::Report &findings) const {
  std::erase_if(findings.doubts, [&](const report::Doubt &doubt) {
    if (doubt.isExcused()) return false;
    std::erase(findings.gaps, report::describeUntried(doubt));
    findings.races.push_back(doubt.pair);
    findings.races.back().fingerprint = report::fingerprintOf(doubt.pair);
    return true;
  });
  report::Baseline unseen = report::applyBaseline(baseline_, findings);
  // An incomplete run does not show that those are gone.
  if (findings.gaps.empty()) unseen.clear();
  for (report::Race &race : std::exchange(findings.races, {})) {
    race.suppression = {report::Suppressor::Baseline};
    findings.suppressed.push_back(std::move(race));
  }
  findings.notes.push_back(
      "the baseline is now in '" + *options_.baselineToWrite + '\'' +
      (unseen.empty() ? "" : "; it keeps its older entries, since the run is incomplete"));
  return report::renderBaseline(findings, unseen);
}

report::Verdict Publisher::publish(report::Report findings) const {
  std::string newBaseline;
  if (baselineFile_)
    newBaseline = acceptEveryRace(findings);
  else if (options_.baseline)
    excuseKnownRaces(baseline_, findings);
  findings.sourceRoot = sourceRoot_;

  // Neither a closed pipe on stderr nor a full disk under one file may cost the other reports.
  std::signal(SIGPIPE, SIG_IGN);
  std::string failures;
  const auto save = [&](const report::OutputFile &file, const std::string &content) {
    try {
      file.write(content);
    } catch (const std::system_error &error) {
      failures += (failures.empty() ? "" : "; ") + std::string(error.what());
    }
  };
  const auto detail = options_.showsEveryRace ? report::Detail::EveryRace : report::Detail::EachCause;
  report::writeAll(STDERR_FILENO, report::renderReport(findings, report::wantsColour(STDERR_FILENO), detail));
  if (options_.annotates) report::writeAll(STDERR_FILENO, report::renderAnnotations(findings));
  if (baselineFile_) save(*baselineFile_, newBaseline);
  for (const auto &[format, file] : files_) save(file, format->render(findings));
  if (!failures.empty()) throw std::runtime_error(failures);
  return findings.verdict();
}

} // namespace spawnsan::cli
