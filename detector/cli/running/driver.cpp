#include "detector/cli/running/driver.h"

#include "detector/cli/running/process.h"
#include "detector/cli/running/redirection.h"

#include <cstdio>
#include <fstream>
#include <sys/mman.h>

namespace spawnsan::cli {

std::filesystem::path driverPath() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("spawnsan-cc");
}

Arguments askDriver(const std::string &question, const Arguments &commandLine) {
  Arguments command{driverPath(), "--spawnsan-query=" + question};
  append(command, commandLine);
  std::fflush(stdout);
  const Redirection output(STDOUT_FILENO, memfd_create("answer", 0));
  const Ending ending = runProcess(command);

  Arguments answer;
  std::ifstream words("/proc/self/fd/1");
  for (std::string word; std::getline(words, word, '\0');) answer.push_back(word);
  if (ending.status == 0) return answer;
  throw std::runtime_error(answer.empty() ? "spawnsan-cc failed: " + describeFailure(ending)
                                          : answer.front());
}

} // namespace spawnsan::cli
