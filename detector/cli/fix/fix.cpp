#include "detector/cli/fix/fix.h"

#include "detector/cli/check/check.h"
#include "detector/cli/fix/diff.h"
#include "detector/cli/fix/mender.h"
#include "detector/cli/schedules/schedule_reports.h"
#include "detector/report/files.h"
#include "detector/report/wording.h"

#include <unistd.h>

namespace spawnsan::cli {
namespace fs = std::filesystem;
namespace {

void requireOneForm(const FixOptions &options) {
  const witness::Subject &subject = options.subject;
  if (subject.sources.empty() && subject.afterDashes.empty())
    throw std::runtime_error(
        "name the source files, or give a command after '--'; see 'spawnsan fix --help'");
  if (subject.sources.empty() && !options.buildCommand)
    throw std::runtime_error("a command needs --build, which says how to build its program with a patch");
  if (!subject.sources.empty() && options.buildCommand)
    throw std::runtime_error("--build goes with a command after '--', and not with source files");
}

void applyToOriginals(const Patch &patch) {
  for (const auto &[path, file] : patch)
    if (linesOf(report::readInputFile(path)) != file.originalLines())
      throw std::runtime_error('\'' + path.string() +
                               "' has changed meanwhile, so the patch was not applied");
  for (const auto &[path, file] : patch) {
    const fs::perms permissions = fs::status(path).permissions();
    report::OutputFile(path, report::OutputFile::Earlier::Keep).write(file.text());
    fs::permissions(path, permissions);
  }
}

} // namespace

int fix(const FixOptions &options) {
  requireOneForm(options);
  Comparison comparison(options.subject);
  const fs::path root = chosenSourceRoot(options.sourceRoot);
  CheckOptions checking;
  checking.suppressionFiles = options.suppressionFiles;
  // A race that another hid would pass for one that the patch has made.
  checking.findsEveryPair = true;
  passOptionsToRuntime(checking);

  ProgramCopy copy(options, root);
  Mender mender(copy, comparison, root);
  mender.mendAll();
  const Patch &patch = mender.patch();
  const std::string diff = renderDiff(patch, root);
  if (report::writeAll(STDOUT_FILENO, diff) != diff.size())
    throw std::system_error(errno, std::generic_category(), "cannot write the patch");
  if (options.applies) applyToOriginals(patch);

  const auto &[trial, findings] = mender.latestRun();
  const char *state = options.applies ? "with the patch, which is applied: " : "with the patch: ";
  printHeadline((patch.empty() ? "" : state) +
                    report::describeVerdict(findings, report::causesOf(findings).size()),
                findings.verdict() != report::Verdict::Clean);
  printNotes(findings.gaps);
  printNotes(comparison.notes());
  return exitStatusFor(findings.verdict(), trial.ending);
}

} // namespace spawnsan::cli
