#include "detector/cli/profile/profiled_run.h"

#include "detector/cli/running/inbox.h"
#include "detector/cli/running/process.h"
#include "detector/report/exit_status.h"
#include "detector/span/record.h"

namespace spawnsan::cli {

ProfiledRun runProfiled(const Arguments &command) {
  Inbox inbox(channel::kProfiles);
  const Ending ending = superviseProcess(command);

  ProfiledRun run;
  std::size_t finished = 0;
  std::size_t unfinished = 0;
  const Delivery delivery = inbox.read();
  for (const Delivery::Process &process : delivery.processes) {
    const bool hasFinished = process.records.back() != span::kStartRecord;
    ++(hasFinished ? finished : unfinished);
    if (hasFinished) run.profile.append(span::decodeProfile(process.records.back()));
  }
  run.isMeasured = finished != 0;

  std::vector<std::string> &notes = run.profile.notes;
  const std::string failure = describeFailure(ending);
  if (!failure.empty()) notes.push_back(failure);
  const std::string launcher = describeLauncher(ending);
  if (!launcher.empty()) notes.push_back(launcher);
  notes.insert(notes.end(), delivery.losses.begin(), delivery.losses.end());
  if (unfinished != 0)
    notes.emplace_back(
        "a profiled process left no result: its first thread must return from main or call exit");
  if (finished + unfinished == 0)
    notes.emplace_back("no profiled process ran; build with -fspawnsan=profile");
  if (finished > 1)
    notes.push_back(std::to_string(finished) + " processes count as running one after another");
  if (run.isMeasured && !run.profile.hasSpawned()) notes.emplace_back("nothing was spawned");

  const bool isComplete =
      failure.empty() && launcher.empty() && delivery.losses.empty() && unfinished == 0 && run.isMeasured;
  run.status = ending.status != 0 || isComplete ? ending.status : kExitIncomplete;
  return run;
}

} // namespace spawnsan::cli
