#include "detector/cli/schedules/repeated_runs.h"

#include "detector/cli/running/redirection.h"
#include "detector/report/files.h"

#include <list>

namespace spawnsan::cli {
namespace fs = std::filesystem;
namespace {

/// A run that hangs may print without end.
constexpr std::uintmax_t kMostOutput = std::uintmax_t{256} << 20;

struct Capture {
  int stream;
  fs::path file;
  std::string *text;
};

} // namespace

Trial RepeatedRuns::run(const Arguments &command, Streams streams, std::optional<Seconds> limit) {
  Trial trial{};
  std::vector<Capture> captures;
  if (streams == Streams::Hidden)
    captures = {{STDOUT_FILENO, scratch_.path() / "stdout", &trial.output},
                {STDERR_FILENO, scratch_.path() / "stderr", &trial.errors}};
  const auto cutShort = [&](Seconds = {}) {
    for (const Capture &capture : captures)
      if (fs::file_size(capture.file) > kMostOutput) fs::resize_file(capture.file, kMostOutput);
  };
  watched_.beginRun();
  {
    constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    std::list<Redirection> redirections;
    redirections.emplace_back(STDIN_FILENO, input_.beginRun());
    for (const Capture &capture : captures)
      redirections.emplace_back(capture.stream, open(capture.file.c_str(), kFlags, S_IRUSR | S_IWUSR));
    trial.ending = superviseProcess(command, limit, cutShort);
  }
  input_.endRun();
  if (trial.ending.wasInterrupted) throw std::runtime_error("the run was interrupted");
  cutShort();
  for (const Capture &capture : captures) *capture.text = report::readInputFile(capture.file);
  trial.files = watched_.endRun();
  return trial;
}

} // namespace spawnsan::cli
