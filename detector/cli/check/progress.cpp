#include "detector/cli/check/progress.h"

#include "detector/report/files.h"
#include "detector/report/wording.h"

#include <unistd.h>

namespace spawnsan::cli {

void Progress::operator()(Seconds elapsed) {
  constexpr Seconds kLongestSilence{30};
  if (elapsed < next_ || isatty(STDERR_FILENO) == 0) return;
  next_ = elapsed + std::min(elapsed * 2, kLongestSilence);
  const std::size_t races = journals_.read().races.size();
  report::writeAll(STDERR_FILENO, "SpawnSan: running for " +
                                      std::to_string(static_cast<long>(elapsed.count())) + " s, " +
                                      report::counted(races, "race") + " so far; Ctrl-C stops and reports\n");
}

} // namespace spawnsan::cli
