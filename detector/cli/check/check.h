// `spawnsan check`: build if need be, run, and report.
#pragma once

#include "detector/cli/check/publisher.h"
#include "detector/cli/running/process.h"

namespace spawnsan::cli {

struct CheckOptions {
  Arguments sources;     ///< Files and compiler flags. If there are none, `afterDashes` is a command.
  Arguments afterDashes; ///< Otherwise it holds the program's arguments.
  ReportOptions report;
  Arguments suppressionFiles;
  std::optional<double> timeout; ///< In seconds.
  bool strict = false;
  bool verbose = false;
  bool halts = false;
  bool debugs = false;
  bool findsEveryPair = false; ///< Of lines that race on a byte. Writing a baseline implies it.
};

/// Returns the exit status. Throws std::runtime_error if the check cannot be made or its report not saved.
int check(const CheckOptions &options);

/// Through the environment, for every run from now on.
void passOptionsToRuntime(const CheckOptions &options);

/// Adds what the way that a checked command ended means for its verdict.
void noteEnding(report::Report &findings, const Ending &ending);
int exitStatusFor(report::Verdict verdict, const Ending &ending);

} // namespace spawnsan::cli
