#include "detector/cli/check/check.h"

#include "detector/cli/check/progress.h"
#include "detector/cli/running/compile.h"
#include "detector/cli/running/scratch_directory.h"
#include "detector/report/exit_status.h"
#include "detector/report/settings.h"
#include "detector/report/suppressions.h"

#include <cstdlib>

namespace spawnsan::cli {
namespace {

void addRuntimeOption(const std::string &word) {
  const char *earlier = std::getenv(report::kOptionsVariable);
  setenv(report::kOptionsVariable, (earlier && *earlier ? earlier + (':' + word) : word).c_str(),
         /*replace=*/1);
}

/// Absolute, since the command may change directory.
std::string quotedPath(const std::string &file) {
  std::string quoted = "'";
  for (const char character : std::filesystem::canonical(file).string())
    quoted += character == '\'' ? R"('"'"')" : std::string{character};
  return quoted + '\'';
}

Arguments commandFor(const CheckOptions &options, const std::filesystem::path &buildDirectory) {
  Arguments command;
  Arguments compilation = options.sources;
  if (options.debugs) {
    command = {"gdb", "-quiet", "-ex", "run", "-ex", "backtrace", "--args"};
    compilation.insert(compilation.begin(), {"-g", "-O0"});
  }
  if (!options.sources.empty()) command.push_back(compileProgram(compilation, buildDirectory));
  append(command, options.afterDashes);
  return command;
}

} // namespace

void passOptionsToRuntime(const CheckOptions &options) {
  if (options.strict) addRuntimeOption("strict");
  if (options.verbose) addRuntimeOption("verbose");
  if (options.halts) addRuntimeOption("halt_on_error");
  if (options.findsEveryPair || options.report.baselineToWrite) addRuntimeOption("every_pair");
  if (options.debugs) addRuntimeOption("trap_on_error");
  for (const std::string &file : options.suppressionFiles) {
    report::readRules(file); // A malformed line is better found now than by each process.
    addRuntimeOption("suppressions=" + quotedPath(file));
  }
  if (options.report.baseline) addRuntimeOption("baseline=" + quotedPath(*options.report.baseline));
}

void noteEnding(report::Report &findings, const Ending &ending) {
  if (const std::string failure = describeFailure(ending); !failure.empty())
    findings.gaps.insert(findings.gaps.begin(), failure);
  if (const std::string launcher = describeLauncher(ending); !launcher.empty())
    findings.gaps.push_back(launcher);
  else if (ending.leftProcessesRunning)
    findings.notes.emplace_back("the command left processes running, which were not waited for");
}

int exitStatusFor(report::Verdict verdict, const Ending &ending) {
  const bool failedByItself = ending.status != 0 && !ending.timedOut;
  return verdict != report::Verdict::Race && failedByItself ? ending.status : exitStatusOf(verdict);
}

int check(const CheckOptions &options) {
  if (options.sources.empty() && options.afterDashes.empty())
    throw std::runtime_error(
        "name the source files, or give a command after '--'; see 'spawnsan check --help'");
  Arguments inputs = options.sources;
  append(inputs, options.afterDashes);
  append(inputs, options.suppressionFiles);
  const Publisher publisher(options.report, inputs);
  passOptionsToRuntime(options);

  const ScratchDirectory build;
  const Arguments command = commandFor(options, build.path());
  Journals journals;
  // Ctrl-C and the terminal belong to the debugger.
  const Ending ending =
      options.debugs ? runProcess(command)
                     : superviseProcess(command, std::optional<Seconds>(options.timeout), Progress(journals));

  report::Report findings = journals.read();
  noteEnding(findings, ending);
  findings.listsDoubts = options.strict;
  const report::Verdict verdict = publisher.publish(std::move(findings));
  return exitStatusFor(verdict, ending);
}

} // namespace spawnsan::cli
