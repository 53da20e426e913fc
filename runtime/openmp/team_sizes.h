// For the summary, since a verdict holds only for teams of the sizes that ran.
#pragma once

#include <climits>

namespace spawnsan::openmp {

/// Of the teams that had more than one thread.
struct TeamSizes {
  unsigned least = UINT_MAX;
  unsigned most = 0;
};

extern constinit TeamSizes teamSizes;

} // namespace spawnsan::openmp
