// `spawnsan merge`: one report from the JSON reports of several runs.
#pragma once

#include "detector/cli/check/publisher.h"

namespace spawnsan::cli {

struct MergeOptions {
  Arguments files;
  ReportOptions report;
};

/// Returns the exit status. Throws std::runtime_error if a report cannot be read or saved.
int merge(const MergeOptions &options);

} // namespace spawnsan::cli
