#include "detector/cli/profile/profile.h"

#include "detector/cli/check/check.h"
#include "detector/cli/profile/profile_outputs.h"
#include "detector/cli/profile/profiled_run.h"
#include "detector/cli/profile/sizes.h"
#include "detector/cli/running/compile.h"
#include "detector/cli/running/redirection.h"
#include "detector/cli/running/repeated_input.h"
#include "detector/cli/running/scratch_directory.h"
#include "detector/report/exit_status.h"
#include "detector/report/files.h"
#include "detector/report/json.h"
#include "detector/report/terminal.h"
#include "detector/span/report/numbers.h"

#include <unistd.h>

namespace spawnsan::cli {
namespace {

void say(const std::string &text) {
  report::writeAll(STDERR_FILENO, "SpawnSan: " + report::printable(text) + '\n');
}

void requireSensible(const ProfileOptions &options) {
  if (options.sources.empty() && options.afterDashes.empty())
    throw std::runtime_error(
        "name the source files, or give a command after '--'; see 'spawnsan profile --help'");
  const bool hasPlaceholder = mentionsSize(options.sources) || mentionsSize(options.afterDashes);
  if (options.sizes && !hasPlaceholder)
    throw std::runtime_error("--sizes needs a '{}' in the arguments, where each size goes");
  if (!options.sizes && !options.sources.empty() && std::ranges::count(options.afterDashes, "{}") != 0)
    throw std::runtime_error("'{}' stands for the sizes of a sweep; give them as in '--sizes 16..1024'");
  if (options.marksRaces && options.sources.empty())
    throw std::runtime_error("--races needs the source files, to build them for checking too");
}

/// Compiles again only when the sources or their flags change.
class Runner {
public:
  explicit Runner(const ProfileOptions &options) {
    if (options.sizes || options.marksRaces) input_.emplace(std::nullopt, scratch_.path() / "stdin");
  }

  /// If the program runs more than once, each run gets the same stdin.
  auto withInput(auto run) {
    std::optional<Redirection> redirection;
    if (input_) redirection.emplace(STDIN_FILENO, input_->beginRun());
    auto result = run();
    redirection.reset();
    if (input_) input_->endRun();
    return result;
  }

  ProfiledRun run(const Arguments &sources, Arguments command) {
    if (sources != builtFrom_) program_ = compileProgram(builtFrom_ = sources, build_.path(), "profile");
    if (!sources.empty()) command.insert(command.begin(), program_);
    return withInput([&] { return runProfiled(command); });
  }

private:
  ScratchDirectory build_;
  ScratchDirectory scratch_;
  std::optional<RepeatedInput> input_;
  Arguments builtFrom_;
  std::string program_;
};

void showProgress(std::size_t done, std::size_t count, const std::string &text) {
  constexpr std::size_t kWidth = 24;
  const std::size_t filled = kWidth * done / count;
  // The program's own output would run into a bar that is redrawn in place.
  const bool redraws = done < count && isatty(STDERR_FILENO) != 0 && isatty(STDOUT_FILENO) == 0;
  std::string line = '[' + std::string(filled, '#') + std::string(kWidth - filled, '.') + "] " +
                     std::to_string(done) + '/' + std::to_string(count) + ' ' + text;
  if (isatty(STDERR_FILENO) != 0) line.resize(std::max<std::size_t>(line.size(), 60), ' ');
  report::writeAll(STDERR_FILENO, line + (redraws ? '\r' : '\n'));
}

span::Region subjectOf(const span::Profile &profile, const std::string &tag) {
  if (const auto measured = profile.measuredAs(tag)) return {tag, *measured};
  std::string known;
  for (const span::Region &region : profile.regions)
    known += (known.empty() ? "; its tags are '" : ", '") + region.tag + '\'';
  throw std::runtime_error("the program gave wsp_dump no region '" + tag + '\'' + known);
}

/// Returns the last run that succeeded, with the status and the notes of the first that did not.
ProfiledRun sweep(const ProfileOptions &options, Runner &runner, std::vector<span::SweepRun> &runs) {
  const std::vector<std::int64_t> sizes = parseSizes(*options.sizes);
  ProfiledRun last;
  for (const std::int64_t size : sizes) {
    const std::string name = "n = " + std::to_string(size);
    showProgress(runs.size(), sizes.size(), name);
    ProfiledRun run = runner.run(withSize(options.sources, size), withSize(options.afterDashes, size));
    if (run.status != 0) {
      for (const std::string &note : run.profile.notes)
        last.profile.notes.push_back("the sweep stopped at " + name + ": " + note);
      last.status = run.status;
      return last;
    }
    subjectOf(run.profile, options.region); // A mistyped tag is better found before the long runs.
    runs.push_back({size, run.profile});
    last = std::move(run);
  }
  showProgress(sizes.size(), sizes.size(), "done");
  return last;
}

/// Returns the status of the check, which prints its own report.
int markRaces(const ProfileOptions &options, Runner &runner, span::Analysis &analysis) {
  const ScratchDirectory scratch;
  const std::string reportFile = scratch.path() / "races.json";
  CheckOptions checkOptions;
  checkOptions.sources = options.sources;
  checkOptions.afterDashes = options.afterDashes;
  checkOptions.report
      .files[std::ranges::find(kFormats, &report::renderJson, &Format::render) - kFormats.begin()] =
      reportFile;
  const int status = runner.withInput([&] { return check(checkOptions); });
  analysis.hasLookedForRaces = true;
  if (analysis.dag)
    for (const report::Race &race : report::readJson(reportFile).races) span::markRace(*analysis.dag, race);
  return status;
}

int judge(const span::Region &subject, double minParallelism) {
  const double parallelism = span::inInstructions(subject.measured).parallelism();
  if (parallelism >= minParallelism) return kExitClean;
  say("the parallelism is below the minimum of " + span::renderNumber(minParallelism));
  return kExitTooSerial;
}

} // namespace

int profile(const ProfileOptions &options) {
  requireSensible(options);
  const ProfileOutputs outputs(options);

  Runner runner(options);
  span::Analysis analysis;
  const ProfiledRun run = options.sizes ? sweep(options, runner, analysis.sweep)
                                        : runner.run(options.sources, options.afterDashes);
  if (!run.isMeasured) {
    for (const std::string &note : run.profile.notes) say(note);
    return run.status;
  }
  analysis.profile = run.profile;
  analysis.subject = subjectOf(run.profile, options.region);
  if (!options.region.empty())
    analysis.profile.notes.push_back("functions, lines and spawns cover the whole program, and not only '" +
                                     options.region + '\'');
  analysis.trends = span::fitTrends(analysis.sweep, options.region);
  if (!run.profile.steps.empty()) analysis.dag = span::buildDag(run.profile.steps);

  report::writeAll(STDERR_FILENO, span::renderText(analysis, report::wantsColour(STDERR_FILENO)));
  const int checkStatus = options.marksRaces ? markRaces(options, runner, analysis) : kExitClean;
  outputs.write(analysis);
  if (checkStatus != kExitClean) return checkStatus;
  return run.status != 0 ? run.status : judge(analysis.subject, options.minParallelism);
}

} // namespace spawnsan::cli
