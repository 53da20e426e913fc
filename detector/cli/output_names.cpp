#include "detector/cli/output_names.h"

#include "detector/cli/running/compile.h"

#include <algorithm>
#include <set>

namespace spawnsan::cli {
namespace fs = std::filesystem;
namespace {

void refuseToOverwriteInput(const std::string &reportFile, const Arguments &inputs) {
  const auto isReportFile = [&](const std::string &input) {
    std::error_code notAFile;
    return fs::is_regular_file(input, notAFile) && fs::equivalent(input, reportFile, notAFile);
  };
  if (isCompilerInput(reportFile) || std::ranges::any_of(inputs, isReportFile))
    throw std::runtime_error('\'' + reportFile + "' looks like an input; give the report a file of its own");
}

void refuseSharedOutputs(const Arguments &outputs) {
  std::set<fs::path> seen;
  for (const std::string &output : outputs)
    if (std::error_code absent; !fs::is_other(output, absent) &&
                                !seen.insert(fs::weakly_canonical(fs::absolute(output), absent)).second)
      throw std::runtime_error('\'' + output + "' is named twice; give each report a file of its own");
}

} // namespace

void requireFilesOfTheirOwn(const Arguments &outputs, const Arguments &inputs) {
  refuseSharedOutputs(outputs);
  for (const std::string &output : outputs) refuseToOverwriteInput(output, inputs);
}

} // namespace spawnsan::cli
