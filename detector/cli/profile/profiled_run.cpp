#include "detector/cli/profile/profiled_run.h"

#include "detector/cli/running/process.h"
#include "detector/cli/running/scratch_directory.h"
#include "detector/report/exit_status.h"
#include "detector/report/files.h"
#include "detector/span/record.h"

namespace spawnsan::cli {

ProfiledRun runProfiled(const Arguments &command) {
  const ScratchDirectory records;
  setenv(span::kRecordDirectoryVariable, records.path().c_str(), /*replace=*/1);
  const Ending ending = superviseProcess(command);

  ProfiledRun run;
  std::size_t finished = 0;
  std::size_t unfinished = 0;
  for (const auto &file : std::filesystem::directory_iterator(records.path())) {
    const std::string record = report::readInputFile(file.path());
    ++(record.empty() ? unfinished : finished);
    if (!record.empty()) run.profile.append(span::decodeProfile(record));
  }
  run.isMeasured = finished != 0;

  std::vector<std::string> &notes = run.profile.notes;
  const std::string failure = describeFailure(ending);
  if (!failure.empty()) notes.push_back(failure);
  if (unfinished != 0)
    notes.emplace_back(
        "a profiled process left no result: its first thread must return from main or call exit");
  if (finished + unfinished == 0)
    notes.emplace_back("no profiled process ran; build with -fspawnsan=profile");
  if (finished > 1)
    notes.push_back(std::to_string(finished) + " processes count as running one after another");
  if (run.isMeasured && !run.profile.hasSpawned()) notes.emplace_back("nothing was spawned");

  const bool isComplete = failure.empty() && unfinished == 0 && run.isMeasured;
  run.status = ending.status != 0 || isComplete ? ending.status : kExitIncomplete;
  return run;
}

} // namespace spawnsan::cli
