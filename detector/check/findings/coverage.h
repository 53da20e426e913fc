// Which of the program's spawns and parallel loops have run.
#pragma once

#include "detector/report/model.h"

namespace spawnsan {

/// Those of every instrumented file that has been loaded.
std::vector<report::SpawnSite> spawnSitesSoFar();

} // namespace spawnsan
